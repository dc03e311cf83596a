#' Means, medians and quantiles of points
#'
#' * `mean()` is the mean direction, axis or rotation of each factor. For the point of least squared
#'   distance, see [rmq_frechet_mean()].
#' * `median()` is the point of least mean distance. Both are those of [rmq_describe()].
#' * `quantile()` on a circle counts from the point opposite the median, as `circular` does. Other
#'   spaces have no order, so there it gives the boundary of the region that holds each probability.
#'
#' @param x,object [Points][rmq_points].
#' @param na.rm Whether to leave out missing rows. Otherwise they make the mean and median missing.
#' @param probs Probabilities.
#' @param ... Not used.
#' @return One point; for `quantile()`, a point for each probability, or a list of
#'   [contours][rmq_contour]. `summary()` gives the mean, the median and the number of missing rows.
#' @examplesIf rmq_ready()
#' wind <- rmq_compass(c(350, 355, 10, 20, 40))
#' mean(wind)
#' quantile(wind)
#' summary(wind)
#' @name rmq_summaries
NULL

# nolint start: object_name_linter.

#' @rdname rmq_summaries
#' @export
mean.rmq_points <- function(x, na.rm = FALSE, ...) {
  refuse_dots(substitute(list(...))[-1], sys.call())
  one_point_for(x, "mean", na.rm, sys.call())
}

#' @rdname rmq_summaries
#' @importFrom stats median
#' @export
median.rmq_points <- function(x, na.rm = FALSE, ...) {
  refuse_dots(substitute(list(...))[-1], sys.call())
  one_point_for(x, "median", na.rm, sys.call())
}

#' @rdname rmq_summaries
#' @importFrom stats quantile
#' @export
quantile.rmq_points <- function(x, probs = c(0.25, 0.5, 0.75), na.rm = FALSE, ...) {
  refuse_dots(substitute(list(...))[-1], sys.call())
  arguments <- list(points = if (na.rm) na.omit(x) else x, probs = probs)
  found <- call_engine("quantile", arguments, call = sys.call())
  if (inherits(found, "rmq_points")) found else stats::setNames(found, paste0(100 * probs, "%"))
}

one_point_for <- function(x, name, na.rm, call) {
  missing <- is.na(x)
  if (all(missing) || (any(missing) && !na.rm)) {
    return(x[NA_integer_])
  }
  call_engine(name, list(points = x[!missing]), call = call)
}

# nolint end

#' @rdname rmq_summaries
#' @export
summary.rmq_points <- function(object, ...) {
  found <- c(
    Length = length(object),
    Mean = format(mean(object, na.rm = TRUE)),
    Median = format(median(object, na.rm = TRUE)),
    "NA's" = if (anyNA(object)) sum(is.na(object))
  )
  as.table(array(found, dimnames = list(names(found))))
}
