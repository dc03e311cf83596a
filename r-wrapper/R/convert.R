# Values cross to Python taken apart into plain pieces, and come back the same way, because
# reticulate's own conversion turns NA into TRUE, a number or a label, and drops attributes.

to_engine <- function(x) {
  if (is.null(x)) {
    return(NULL)
  }
  if (inherits(x, "rmq_result")) {
    handle <- sapply(c("key", "saved", "item"), attr, x = x, exact = TRUE, simplify = FALSE)
    # A test keeps the numbers that it was given, whichever version makes the rest of it again.
    fields <- if (inherits(x, "rmq_test")) to_engine(unclass(x))
    return(c(handle, list(request = attr(x, "origin")$request, fields = fields)))
  }
  if (inherits(x, "rmq_points")) {
    numbers <- lapply(unclass(x)[c("vectors", "coordinates")], plain_values)
    return(c(type = "points", charts = x$charts, numbers))
  }
  if (is.function(x)) {
    x <- as_family(x)
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  list(
    type = typeof(x),
    values = plain_values(x),
    class = oldClass(x),
    names = if (is.list(x)) names(x) else if (is.matrix(x)) colnames(x),
    dim = attr(x, "dim", exact = TRUE),
    levels = attr(x, "levels", exact = TRUE),
    units = if (inherits(x, "difftime")) units(x),
    circularp = to_engine(attr(x, "circularp", exact = TRUE))
  )
}

plain_values <- function(x) {
  switch(typeof(x),
    list = lapply(unname(unclass(x)), to_engine),
    character = replace(as.list(enc2utf8(as.vector(x))), is.na(x), list(NULL)),
    closure = callback(x),
    double = ,
    integer = ,
    logical = {
      values <- as.double(x)
      array(if (anyNA(values)) replace(values, is.na(values), NaN) else values)
    },
    stop("A value of type ", typeof(x), " cannot be used here.", call. = FALSE)
  )
}

callback <- function(f) {
  force(f)
  function(arguments, seed) {
    if (!is.null(seed)) {
      withr::local_seed(seed)
    }
    to_engine(do.call(f, as.list(from_engine(arguments))))
  }
}

from_engine <- function(parts) {
  if (is.list(parts)) {
    values <- parts$values
    values <- if (is.list(values)) lapply(values, from_engine) else from_engine(values)
    if (!is.null(parts$mode)) {
      values <- as.vector(values, parts$mode)
    }
    attributes(values) <- lapply(parts$attributes, from_engine)
    return(values)
  }
  if (length(dim(parts)) == 1) {
    dim(parts) <- NULL
  }
  if (is.double(parts) && anyNA(parts)) {
    parts[is.na(parts)] <- NA
  }
  parts
}
