# Call the engine's function `name`, or the method `name` of `receiver`.
call_engine <- function(name, arguments = list(), receiver = NULL, dots = list(), call = NULL) {
  if ("rng" %in% names(arguments) && is.null(arguments$rng)) {
    arguments$rng <- sample.int(.Machine$integer.max, 1)
  }
  request <- list(
    name = name,
    arguments = lapply(arguments, to_engine),
    dots = lapply(unname(dots), to_engine),
    receiver = to_engine(receiver)
  )
  if (!is.null(arguments$n_jobs)) {
    # Unless Python is shut down with R, its workers outlive R by minutes.
    Sys.setenv(RETICULATE_ENABLE_PYTHON_FINALIZER = "yes")
  }
  # reticulate would leave R's generator wherever the last R callback left it.
  answer <- withr::with_preserve_seed(engine()(request, to_engine(session$rows)))
  for (text in answer$warnings) {
    warning(warningCondition(text, class = "rmq_warning", call = call))
  }
  if (!is.null(answer$error)) {
    error <- from_engine(answer$error)
    classes <- c(error$class, "rmq_error")
    stop(errorCondition(error$message, rows = error$rows, class = classes, call = call))
  }
  value <- from_engine(answer$value)
  if (is.null(answer$key)) value else with_origin(value, answer$key, request)
}

# A result that has no saved form is made again from its request, whose seed is now fixed. The
# results in a list share one environment, so that saveRDS() writes the request once.
with_origin <- function(value, key, request) {
  origin <- if (is.null(attr(value, "saved"))) list2env(list(request = request), NULL, emptyenv())
  if (inherits(value, "rmq_result")) {
    return(structure(value, key = key, origin = origin))
  }
  lapply(seq_along(value), function(k) {
    if (!is.null(value[[k]])) structure(value[[k]], key = key, origin = origin, item = k)
  })
}

# Pass the calling function's own arguments on, by name. For a method, the first is the receiver,
# and `of` lists the classes that have that method. What belongs to formulas stays in R.
forward <- function(name, of = NULL) {
  caller <- sys.parent()
  frame <- parent.frame()
  call <- sys.call(caller)
  formal <- names(formals(sys.function(caller)))
  if ("..." %in% formal) {
    refuse_dots(eval(quote(substitute(list(...))), frame)[-1], call)
  }
  passed <- setdiff(formal, c("...", "data", "subset"))
  arguments <- sapply(passed, get, envir = frame, simplify = FALSE)
  if (is.null(of)) {
    return(call_engine(name, arguments, call = call))
  }
  if (!inherits(arguments[[1]], of)) {
    wanted <- paste(of, collapse = " or ")
    refuse(call, formal[1], " must be of class ", wanted, ", not ", class(arguments[[1]])[1], ".")
  }
  call_engine(name, arguments[-1], receiver = arguments[[1]], call = call)
}

# S3 methods must take `...`, where a misspelt argument would otherwise vanish.
refuse_dots <- function(dots, call) {
  if (length(dots)) {
    unused <- sub("^list", "", deparse1(as.call(c(quote(list), as.list(dots)))))
    refuse(call, "unused argument ", unused)
  }
}

refuse <- function(call, ...) {
  stop(errorCondition(paste0(...), class = "rmq_error", call = call))
}
