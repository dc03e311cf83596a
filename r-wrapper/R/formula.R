#' Formulas
#'
#' Every analysis takes a formula in place of its points, with `data` and `subset`. The response is
#' a column of points, or a call that makes them, such as `rmq_decinc(dec, inc)`.
#'
#' | Formula | Analyses |
#' |---|---|
#' | `y ~ 1` or `~ y` | Those of one sample: regions, centres, fits, and tests of one sample |
#' | `y ~ g`, `y ~ g + h` | Comparisons and [rmq_describe()]. The groups are the combinations. |
#' | <code>y ~ g &#124; block</code> | Comparisons within blocks, as in [friedman.test()] |
#' | `y ~ x`, `~ y + x` | [rmq_independence_test()] |
#' | `y ~ x1 + x2` | [rmq_quantile_regression()] |
#'
#' `weights`, `clusters` and `blocks` are looked up in `data` too. `subset` acts as if the table had
#' been filtered first, except that errors count rows in the whole table.
#'
#' @param data A data frame in which to look up the variables of a [formula][rmq_formulas].
#' @param subset With a formula, the rows to use: a condition, or their numbers.
#' @examplesIf rmq_ready()
#' sites <- rmq_palaeomagnetic_sites()
#' rmq_center(rmq_decinc(dec, inc) ~ 1, data = sites, subset = polarity == "normal")
#' @name rmq_formulas
NULL

# If the calling analysis got a formula as its argument `response`, put the variables in their
# places there: the left side in `response`, and the right side, as `read` joins it, in `right`.
# That side needs at `least` so many terms. `blocks` says whether | may follow it.
# Returns the formula's sides, with its `label`, the subset's `rows`, and the columns `seen` in
# them; NULL for no formula.
use_formula <- function(response, right = NULL, read = as_labels, blocks = FALSE,
                        least = length(right)) {
  frame <- parent.frame()
  call <- sys.call(sys.parent())
  defaults <- formals(sys.function(sys.parent()))
  given <- function(name) !eval(bquote(missing(.(as.name(name)))), frame)
  written <- function(name) eval(bquote(substitute(.(as.name(name)))), frame)
  second <- names(defaults)[match(response, names(defaults)) + 1]
  # A pipe puts the table before the formula.
  piped <- is.data.frame(get(response, frame)) && given(second)
  if (piped && inherits(frame[[second]], "formula")) {
    list2env(stats::setNames(mget(c(second, response), frame), c(response, second)), frame)
  }
  formula <- get(response, frame)
  if (!inherits(formula, "formula")) {
    if (!is.null(frame$data) || !is.null(written("subset"))) {
      refuse(call, "data and subset are used only with a formula.")
    }
    return(NULL)
  }

  # The table may follow the formula unnamed, as in lm(formula, table).
  data <- frame$data
  unnamed <- NULL
  if (is.null(data) && given(second) && is.data.frame(frame[[second]])) {
    data <- frame[[second]]
    assign(second, if (!is.name(defaults[[second]])) defaults[[second]], frame)
    unnamed <- second
  } else if (!is.null(right) && given(right)) {
    refuse(call, "With a formula, pass the table as data, and name the other arguments.")
  }
  outside <- parent.frame(2)
  look_up <- function(name) {
    in_data <- any(all.vars(written(name)) %in% names(data))
    if (in_data) eval(written(name), data, outside) else frame[[name]]
  }

  sides <- read_formula(formula, data)
  if (is.null(right) && (is.null(sides$left) || length(sides$right))) {
    refuse(call, "This analysis is of one sample, so its formula is y ~ 1.")
  }
  if (length(sides$right) < least) {
    refuse(call, "The formula needs a response on its left and a variable on its right.")
  }
  if (length(sides$within) && !blocks) {
    refuse(call, "Only comparisons of groups take blocks, as in y ~ g | block.")
  }
  if (least == 0) {
    refuse_pooling(sides, data, call)
  }
  variables <- chosen_rows(sides, data, look_up("subset"), call)
  sides$seen <- as.list(variables$values)[intersect(variables_in(sides), names(data))]
  # A regression's `weights` is a method, and every other analysis's a column.
  columns <- setdiff(names(Filter(is.null, defaults)), unnamed)
  for (name in intersect(c("weights", "clusters", "blocks"), columns)) {
    assign(name, variables$take(look_up(name)), frame)
  }
  session$rows <- sides$rows <- variables$rows
  withr::defer(session$rows <- NULL, frame)

  # This fixes the constants of terms such as scale(x), which new data must not change.
  values <- lapply(sides$right, eval, variables$values, sides$env)
  sides$right <- Map(stats::makepredictcall, values, sides$right)
  assign(response, eval(sides$left, variables$values, sides$env), frame)
  if (!is.null(right)) {
    assign(right, read(values), frame)
  }
  if (length(sides$within)) {
    if (!is.null(frame$blocks)) {
      refuse(call, "Give the blocks in the formula or as blocks, not both.")
    }
    frame$blocks <- as_labels(lapply(sides$within, eval, variables$values, sides$env))
  }
  sides
}

# Return the parts of a formula, ready to be evaluated in these data or in new ones. Unlike
# model.frame(), this keeps incomplete rows in place.
read_formula <- function(formula, data) {
  within <- NULL
  last <- formula[[length(formula)]]
  if (is.call(last) && identical(last[[1]], quote(`|`))) {
    within <- terms_of(stats::as.formula(call("~", last[[3]])), data)
    formula[[length(formula)]] <- last[[2]]
  }
  right <- terms_of(formula, data)
  left <- if (length(formula) == 3) formula[[2]] else if (length(right)) right[[1]]
  right <- if (length(formula) == 3) right else right[-1]
  listed <- function(word, x) if (length(x)) c(word, paste(names(x), collapse = " and "))
  label <- paste(c(data_name(left), listed("by", right), listed("within", within)), collapse = " ")
  env <- environment(formula)
  list(left = left, right = right, within = within, env = env, columns = names(data), label = label)
}

variables_in <- function(sides) {
  unique(unlist(lapply(c(sides$left, sides$right, sides$within), all.vars)))
}

refuse_pooling <- function(sides, data, call) {
  grouping <- if (inherits(data, "grouped_df")) names(attr(data, "groups"))
  for (name in setdiff(grouping, c(".rows", variables_in(sides)))) {
    refuse(
      call, "data is grouped by ", name, ", and the formula would pool the groups. For each ",
      "group, use rmq_describe(y ~ ", name, ") or summarise(); to pool them, ungroup()."
    )
  }
}

terms_of <- function(formula, data) {
  layout <- stats::terms(formula, data = data)
  factors <- attr(layout, "factors")
  terms <- as.list(attr(layout, "variables"))[-1][if (length(factors)) rowSums(factors) > 0]
  stats::setNames(terms, vapply(terms, deparse1, ""))
}

# The formula's variables are cut to the subset before its terms are evaluated, so that rows outside
# it can neither be refused nor change the rounding that is read off the others.
chosen_rows <- function(sides, data, subset, call) {
  if (is.null(subset)) {
    return(list(values = data, take = identity))
  }
  values <- lapply(stats::setNames(nm = variables_in(sides)), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, sides$env)
  })
  is_bundle <- function(x) is.list(x) && !is.object(x)
  count <- function(x) if (is_bundle(x)) max(0, vapply(x, count, 0)) else NROW(x)
  n <- if (is.data.frame(data)) nrow(data) else count(values)
  if (is.logical(subset) && length(subset) %in% c(1, n)) {
    subset <- which(rep_len(subset, n))
  }
  if (!is.numeric(subset) || anyNA(subset) || any(abs(subset) > n)) {
    refuse(call, "subset must be a condition on the ", n, " rows, or numbers of rows.")
  }
  rows <- seq_len(n)[subset]
  take <- function(x) {
    if (is_bundle(x)) lapply(x, take) else if (NROW(x) == n) vctrs::vec_slice(x, rows) else x
  }
  values <- take(Filter(Negate(is.null), values))
  list(values = values, take = take, rows = structure(rows, among = n))
}

evaluate_left <- function(sides, data) {
  hint <- " Levels need the response too. For medians, use rmq_median()."
  evaluate(sides$left, sides, data, if (length(sides$right)) hint)
}

evaluate_right <- function(sides, data) {
  lapply(sides$right, evaluate, sides, data)
}

evaluate <- function(term, sides, data, hint = NULL) {
  lacking <- setdiff(intersect(all.vars(term), sides$columns), names(data))
  if (length(lacking)) {
    refuse(NULL, "The new data lack the column ", lacking[1], ".", hint)
  }
  eval(term, data, sides$env)
}

# Return a factor of labels, or of the combinations of several columns. Blank text is missing.
as_labels <- function(groups) {
  if (is.matrix(groups)) {
    groups <- as.data.frame(groups)
  }
  if (is_columns(groups)) {
    return(combinations(lapply(groups, as_labels)))
  }
  labels <- factor(groups)
  labels[is.na(groups) | !nzchar(trimws(levels(labels)))[labels]] <- NA
  droplevels(labels)
}

is_columns <- function(x) {
  is.data.frame(x) || (is.list(x) && !is.object(x))
}

# interaction() would merge ("1.5", "2") with ("1", "5.2"), since it goes by the pasted names.
combinations <- function(factors) {
  table <- do.call(vctrs::data_frame, c(rev(unname(factors)), .name_repair = "minimal"))
  codes <- vctrs::vec_rank(table, ties = "dense", incomplete = "na")
  first <- match(seq_len(max(0, codes, na.rm = TRUE)), codes)
  pieces <- lapply(unname(factors), function(labels) as.character(labels[first]))
  names <- do.call(paste, c(pieces, sep = "."))
  if (anyDuplicated(names)) {
    names <- do.call(paste, c(lapply(pieces, encodeString, quote = '"'), sep = "."))
  }
  structure(codes, levels = names, class = "factor")
}

check_two_groups <- function(groups, call) {
  if (nlevels(groups) != 2) {
    refuse(call, "The formula must give two groups, and it gives ", nlevels(groups), ".")
  }
}

# do.call() passes values where expressions are expected, and those can be huge.
data_name <- function(..., sep = " and ") {
  text <- function(x) if (is.language(x)) deparse1(x) else "the data"
  paste(vapply(list(...), text, ""), collapse = sep)
}
