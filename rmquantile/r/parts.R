# Values cross to Python taken apart into plain pieces, and come back the same way, because the
# conversions of reticulate and rpy2 turn NA into TRUE, a number or a label, and drop attributes.
# The R package and the rpy2 bridge both run this file. _inbound.py describes the pieces.

# `special` may take a value apart first, and returns NULL for those that it leaves.
take_apart <- function(x, special = function(x) NULL) {
  parts <- if (!is.null(x)) special(x)
  if (is.null(x) || !is.null(parts)) {
    return(parts)
  }
  if (inherits(x, "rmq_points")) {
    own <- open_points(x)
    numbers <- plain_numbers(own$values)
    return(list(type = "points", charts = own$charts, coordinates = numbers, joined = own$joined))
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  list(
    type = typeof(x),
    values = switch(typeof(x),
      list = lapply(unname(unclass(x)), take_apart, special),
      character = replace(as.list(enc2utf8(as.vector(x))), is.na(x), list(NULL)),
      double = ,
      integer = ,
      logical = plain_numbers(x),
      stop("A value of type ", typeof(x), " cannot be converted.", call. = FALSE)
    ),
    class = oldClass(x),
    names = if (is.list(x)) names(x) else if (is.matrix(x)) colnames(x),
    dim = attr(x, "dim", exact = TRUE),
    levels = attr(x, "levels", exact = TRUE),
    units = if (inherits(x, "difftime")) attr(x, "units"),
    measure = if (inherits(x, "units")) measure_of(x),
    circularp = take_apart(attr(x, "circularp", exact = TRUE))
  )
}

plain_numbers <- function(x) {
  values <- as.double(unclass(x))
  array(if (anyNA(values)) replace(values, is.na(values), NaN) else values)
}

measure_of <- function(x) {
  one <- units::set_units(1, attr(x, "units"), mode = "standard")
  size <- function(unit) {
    converted <- function() as.double(units::set_units(one, unit, mode = "standard"))
    tryCatch(converted(), error = function(e) NaN)
  }
  unit <- as.character(attr(x, "units"))
  if (unit != "1") list(unit = unit, degrees = size("degree"), hours = size("hour"))
}

# Points keep their coordinates as the imaginary parts of absurdly large numbers. What strips their
# class and cannot be told not to, as var(), unlist() and lm() do, then gets no usable answer and not
# a wrong one. The real parts rise with the first coordinate, for which.min() and which.max().
sealed <- function(values, width) {
  first <- values[seq_len(length(values) / width)]
  complex(length(values), rep(asinh(first) * 1e305, width), values)
}

# Return the layout of points, with their `values` as a bare matrix.
open_points <- function(x) {
  own <- attr(x, "layout", exact = TRUE)
  values <- unclass(x)
  if (is.null(own) && !is.list(values)) {
    stop("These points are damaged: they have lost their attributes.", call. = FALSE)
  }
  if (is.null(own)) {
    # Version 0.1.0 kept points as a list of fields, and saveRDS() still holds such.
    own <- c(values[c("charts", "names", "manifold", "resolution")], space = attr(x, "space"))
    values <- values$coordinates
    own$circular <- if (inherits(values, "circular")) attributes(values)
    own$stacked <- length(dim(values)) == 3
  }
  values <- unclass(unlist(values))
  values <- if (is.complex(values)) Im(values) else as.double(values)
  own$values <- matrix(values, ncol = length(own$names))
  own
}

field_of <- function(x, name) {
  own <- open_points(x)
  if (!identical(name, "coordinates")) {
    return(own[[name]])
  }
  if (isTRUE(own$stacked)) {
    return(array(own$values, c(nrow(own$values), 3, 3)))
  }
  if (length(own$names) == 1) {
    return(`attributes<-`(own$values, own$circular))
  }
  `colnames<-`(own$values, own$names)
}

# Where the R package is not loaded, points still give their fields.
lend_fields <- function() {
  if (!isNamespaceLoaded("rmquantile")) {
    .S3method("$", "rmq_points", field_of)
    .S3method("[[", "rmq_points", function(x, i) {
      if (is.character(i)) field_of(x, i) else unclass(x)[[i]]
    })
  }
}

put_together <- function(parts) {
  if (is.list(parts)) {
    values <- parts$values
    values <- if (is.list(values)) lapply(values, put_together) else put_together(values)
    if (!is.null(parts$labels)) {
      values <- as.character(parts$labels)[values]
    }
    own <- lapply(parts$attributes, put_together)
    if (identical(parts$mode, "sealed")) {
      values <- sealed(values, length(own$layout$names))
    } else if (!is.null(parts$mode)) {
      values <- as.vector(values, parts$mode)
    }
    attributes(values) <- own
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
