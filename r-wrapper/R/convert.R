# The engine's file parts.R, which the rpy2 bridge runs too, converts the values of base R.
shared <- new.env(parent = baseenv())

.onLoad <- function(libname, pkgname) {
  sys.source(bundled("python", "rmquantile", "r", "parts.R"), shared, keep.source = FALSE)
  declare_needs()
}

to_engine <- function(x) {
  shared$take_apart(x, results_and_functions)
}

from_engine <- function(parts) {
  shared$put_together(parts)
}

results_and_functions <- function(x) {
  if (inherits(x, "rmq_result")) {
    handle <- sapply(c("key", "saved", "item"), attr, x = x, exact = TRUE, simplify = FALSE)
    # A test keeps the numbers that it was given, whichever version makes the rest of it again.
    fields <- if (inherits(x, "rmq_test")) to_engine(unclass(x))
    return(c(handle, list(request = attr(x, "origin")$request, fields = fields)))
  }
  if (is.function(x)) {
    x <- as_family(x)
    if (is.function(x)) list(type = "closure", values = callback(x)) else to_engine(x)
  }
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
