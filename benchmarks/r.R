# The R half of r.py: read one expression from each line of the input, and print its seconds.

start <- function() {
  library(rmquantile)
  rmq_quantiles(rmq_circle(seq_len(30)^1.5, "degrees"))
}

# Section 3.2 as a research script does it: a dense cost matrix and the Hungarian method, once to
# an even grid and once to the structured one. The grids and the centre are given to it for free.
with_clue <- function(y, q) {
  costs <- function(grid) acos(pmin(pmax(y$vectors %*% t(grid), -1), 1))^2 / 2
  height <- 1 - (2 * seq_along(y) - 1) / length(y)
  turn <- seq_along(y) * pi * (3 - sqrt(5))
  clue::solve_LSAP(costs(cbind(sqrt(1 - height^2) * cbind(cos(turn), sin(turn)), height)))
  shuffle <- sample(length(y))
  matched <- shuffle[clue::solve_LSAP(costs(q$images$vectors[shuffle, ]))]
  stopifnot(q$ranks[matched] == q$ranks)
}

# clue cannot be interrupted, so it runs in a child, which is ended at the time limit.
within_seconds <- function(limit, code) {
  child <- parallel::mcparallel(code)
  result <- parallel::mccollect(child, wait = FALSE, timeout = limit)
  if (is.null(result)) {
    tools::pskill(child$pid, tools::SIGKILL)
  }
  stopifnot(!inherits(result[[1]], "try-error"))
}

local({
  cpu <- "cpu" %in% commandArgs(TRUE)
  clock <- function() if (cpu) sum(proc.time()[1:2]) else as.double(Sys.time())
  input <- file("stdin", "r")
  while (length(line <- readLines(input, 1))) {
    code <- str2lang(line)
    began <- clock()
    eval(code, globalenv())
    cat(clock() - began, "\n")
    flush(stdout())
  }
})
