#' Use regions on new points
#'
#' * `rmq_level()` and `predict()` give the probability of the smallest region that holds each
#'   point. Levels of new draws are close to uniform, and tend to 1 in empty space.
#' * `rmq_contains()` says whether each point lies in the region of probability `level`.
#' * `rmq_contour()` gives that region's boundary, as a list of closed curves, or of arcs on a
#'   circle.
#' * `rmq_calibrate()` returns the fit with split-conformal levels, whose coverage holds in finite
#'   samples if the held-out points played no part in the fit.
#' * `rmq_cdf()` is the distribution function, which spreads new draws uniformly over the space, and
#'   `rmq_ppf()` is the quantile function, which leads back to the observations. Density regions
#'   have neither.
#'
#' For a regression, `rmq_level()`, `rmq_contains()` and `rmq_calibrate()` also take the
#' covariates: see [rmq_at()].
#'
#' @param fit,object A result of [rmq_quantiles()], [rmq_density_regions()] or [rmq_at()].
#' @param new,newdata,held_out,u [Points][rmq_points] of the fit's space, in any coordinates.
#'   `newdata` is by default the fitted points; after a formula, it may be a data frame.
#' @param level One probability.
#' @param ... The arguments of the method.
#' @inheritParams rmq_quantiles
#' @return Levels and memberships are vectors with one value for each point, `NA` for an omitted
#'   one. Curves and images are points in the fit's coordinates.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' y <- rmq_rvs(rmq_von_mises(90, kappa = 4, units = "degrees"), 400)
#' q <- rmq_calibrate(rmq_quantiles(y[1:200]), y[201:400])
#' predict(q, rmq_circle(c(95, 130, 270), "degrees"))
#' rmq_contour(q, 0.9)
#' @export
rmq_level <- function(fit, ...) {
  UseMethod("rmq_level")
}

#' @rdname rmq_level
#' @export
rmq_contains <- function(fit, ...) {
  UseMethod("rmq_contains")
}

#' @rdname rmq_level
#' @export
rmq_calibrate <- function(fit, ...) {
  UseMethod("rmq_calibrate")
}

#' @rdname rmq_level
#' @export
rmq_level.rmq_regions <- function(fit, new, nan_policy = "raise", ...) {
  forward("level", of = "rmq_regions")
}

#' @rdname rmq_level
#' @export
predict.rmq_regions <- function(object, newdata = object$data, nan_policy = "omit", ...) {
  sides <- attr(object, "sides")
  new <- if (!is.null(sides) && is_table(newdata)) evaluate_left(sides, newdata) else newdata
  rmq_level(object, new, nan_policy, ...)
}

#' @rdname rmq_level
#' @export
rmq_contains.rmq_regions <- function(fit, new, level, nan_policy = "raise", ...) {
  forward("contains", of = "rmq_regions")
}

#' @rdname rmq_level
#' @export
rmq_calibrate.rmq_regions <- function(fit, held_out, nan_policy = "raise", ...) {
  structure(forward("calibrate", of = "rmq_regions"), sides = attr(fit, "sides"))
}

#' @rdname rmq_level
#' @export
rmq_contour <- function(fit, level) {
  forward("contour", of = "rmq_regions")
}

#' @rdname rmq_level
#' @export
rmq_cdf <- function(fit, new, nan_policy = "raise") {
  forward("cdf", of = "rmq_regions")
}

#' @rdname rmq_level
#' @export
rmq_ppf <- function(fit, u, nan_policy = "raise") {
  forward("ppf", of = "rmq_regions")
}
