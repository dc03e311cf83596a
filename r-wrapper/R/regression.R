#' Quantile regression for directions
#'
#' Gives the quantile regions of a direction at each value of some covariates (section 4 of Hallin
#' and Liu). The rows are weighted by how near their covariates are, and their responses are
#' carried along the moving centre and transported to a grid. This call chooses the centre and the
#' weights; [rmq_at()] and the functions beside it do the transports.
#'
#' @param y The responses, as [points][rmq_points] or a `circular` object; or a formula, such as
#'   `rmq_circle(wind, "degrees") ~ rmq_circle(hour, "hours") + speed`. The covariates of a formula
#'   always act jointly, so `+` and `*` mean the same.
#' @param x The covariates: numbers, dates, times, durations, factors, text, logicals or points; or
#'   a matrix, data frame or list of them.
#' @param weights `"kernel"`, `"knn"`, or a `function(x0, x)` that returns a weight for each row of
#'   `x`. With a function, `x` may also hold text, or be a list with one entry for each row.
#' @param bandwidth For `"kernel"`: one for all covariates or one for each, in standard deviations
#'   and radians. By default it is chosen by cross-validation.
#' @param k For `"knn"`: the number of neighbours; by default chosen likewise.
#' @param n_grid,n_rings,n_rays The grid's size and shape. By default they follow the effective
#'   number of neighbours.
#' @param trend Whether to follow the moving centre. By default it is followed unless held-out loss
#'   speaks against it. `FALSE` gives the paper's estimator.
#' @param clusters A label for each row; after a formula, it is looked up in `data`. Rows with one
#'   label may depend on each other, and leave a cross-validation together.
#' @param serial Whether the rows are a series, in order. Stretches of it then leave together.
#' @inheritParams rmq_quantiles
#' @inheritParams rmq_two_sample_test
#' @return An `rmq_quantile_regression` object, with the fields `y`, `x`, `trend`, `bandwidth` and
#'   `k`. It has the methods `summary()`, `as.data.frame()`, `tidy()`, [predict()][rmq_at] and
#'   [plot()][rmq_plots], and survives [saveRDS()].
#' @examplesIf rmq_ready()
#' summer <- subset(rmq_winds(), format(time, "%m") == "07")
#' fit <- rmq_quantile_regression(
#'   rmq_circle(jfk_direction, "degrees") ~ rmq_circle(hour, "hours"),
#'   data = summer, serial = TRUE, nan_policy = "omit"
#' )
#' summary(fit)
#' rmq_median(fit, data.frame(hour = c(3, 15)))
#' plot(fit, levels = c(0.25, 0.5))
#' @export
rmq_quantile_regression <- function(y, x, weights = "kernel", bandwidth = NULL, k = NULL,
                                    regions = "caps", center = "median", n_grid = NULL,
                                    n_rings = NULL, n_rays = NULL, rng = NULL,
                                    nan_policy = "raise", data = NULL, trend = NULL,
                                    clusters = NULL, serial = FALSE, subset = NULL) {
  sides <- use_formula("y", "x", function(values) as_covariates(values, is.function(weights)))
  if (!is.null(sides)) {
    sides$as_table <- is.function(weights)
  }
  structure(forward("quantile_regression"), sides = sides)
}

#' Use a quantile regression at given covariates
#'
#' * `rmq_at()` gives the regions at one value of the covariates, and `rmq_sweep()` a list of them
#'   for many values. [rmq_level()], [rmq_contour()], `plot()` and the like work on those. For one
#'   of the paper's [models][rmq_distributions], `rmq_at()` gives the true distribution.
#' * `rmq_median()` gives the median at each value.
#' * `predict()`, `rmq_level()`, `rmq_contains()` and `rmq_calibrate()` take pairs of a response and
#'   its covariates, and otherwise work as for [one sample][rmq_level].
#'
#' @param fit,object A result of [rmq_quantile_regression()].
#' @param x0,x Covariates, in the form of the fit. After a formula, a data frame of its variables;
#'   anything else is taken as the values of its terms, such as `log(dose)`.
#' @param y,newdata Responses. After a formula, one data frame may hold them and the covariates.
#'   `newdata` is by default the fitted rows.
#' @param exact With a given `bandwidth` or `k`, or with `trend = FALSE`: whether each distinct
#'   value of the covariates gets a fit of its own. Otherwise a fit nearby serves, which is quicker.
#' @param far What to do with covariates that have no data near them: `"raise"` or `"omit"`.
#' @inheritParams rmq_level
#' @inheritParams rmq_two_sample_test
#' @return An omitted row gets `NA`, or `NULL` in a list. `rmq_median()` returns points for caps,
#'   and otherwise a list of points.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' table <- data.frame(dose = runif(150), angle = rnorm(150, sd = 10))
#' table$angle <- table$angle + 90 * table$dose
#' fit <- rmq_quantile_regression(rmq_circle(angle, "degrees") ~ dose, data = table)
#' rmq_contour(rmq_at(fit, 0.5), 0.8)
#' predict(fit, data.frame(dose = c(0.2, 0.8), angle = 20))
#' @export
rmq_at <- function(fit, ...) {
  UseMethod("rmq_at")
}

#' @rdname rmq_at
#' @export
rmq_at.rmq_quantile_regression <- function(fit, x0, ...) {
  x0 <- covariates_for(fit, x0)
  forward("at", of = "rmq_quantile_regression")
}

#' @rdname rmq_at
#' @export
rmq_at.rmq_regression_model <- function(fit, x, ...) {
  forward("at", of = "rmq_regression_model")
}

#' @rdname rmq_at
#' @export
rmq_sweep <- function(fit, x, nan_policy = "raise", far = "raise", n_jobs = NULL) {
  x <- covariates_for(fit, x)
  forward("sweep", of = "rmq_quantile_regression")
}

#' @rdname rmq_at
#' @export
rmq_median <- function(fit, x, nan_policy = "raise", far = "raise", n_jobs = NULL) {
  x <- covariates_for(fit, x)
  forward("median", of = "rmq_quantile_regression")
}

#' @rdname rmq_at
#' @export
predict.rmq_quantile_regression <- function(object, newdata, x, nan_policy = "omit", ...) {
  if (!missing(newdata)) {
    return(rmq_level(object, newdata, x, nan_policy = nan_policy, ...))
  }
  if (!missing(x)) {
    refuse(sys.call(), "Levels need responses too, as newdata. For medians, use rmq_median().")
  }
  attr(object, "sides") <- NULL
  rmq_level(object, object$y, object$x, nan_policy = nan_policy, ...)
}

# lintr knows only the generics that are declared in the same file.
# nolint start: object_name_linter, object_length_linter.

#' @rdname rmq_at
#' @export
rmq_level.rmq_quantile_regression <- function(fit, y, x, exact = FALSE, nan_policy = "raise",
                                              far = "raise", n_jobs = NULL, ...) {
  list2env(pairs_for(fit, y, x), environment())
  forward("level", of = "rmq_quantile_regression")
}

#' @rdname rmq_at
#' @export
rmq_contains.rmq_quantile_regression <- function(fit, y, x, level, exact = FALSE,
                                                 nan_policy = "raise", far = "raise",
                                                 n_jobs = NULL, ...) {
  list2env(pairs_for(fit, y, x), environment())
  forward("contains", of = "rmq_quantile_regression")
}

#' @rdname rmq_at
#' @export
rmq_calibrate.rmq_quantile_regression <- function(fit, y, x, nan_policy = "raise", far = "raise",
                                                  n_jobs = NULL, ...) {
  list2env(pairs_for(fit, y, x), environment())
  structure(forward("calibrate", of = "rmq_quantile_regression"), sides = attr(fit, "sides"))
}

#' @export
as.data.frame.rmq_quantile_regression <- function(x, ...) {
  covariates <- if (inherits(x$x, "rmq_points") || !is.list(x$x)) list(x = x$x) else x$x
  columns <- Map(function(part, name) {
    if (inherits(part, "rmq_points")) as.data.frame(part) else stats::setNames(list(part), name)
  }, covariates, names(covariates))
  level <- predict(x, far = "omit")
  data.frame(as.data.frame(x$y), unname(columns), level, check.names = FALSE)
}

# nolint end

covariates_for <- function(fit, x) {
  sides <- attr(fit, "sides")
  # c(speed = 5, hour = 12) is one row, whatever the order of its names.
  if (is.atomic(x) && is.list(fit) && any(names(x) %in% names(fit$x))) {
    x <- as.list(x)
  }
  if (is.null(sides) || !is_table(x)) x else covariates_in(sides, x)
}

pairs_for <- function(fit, y, x) {
  sides <- attr(fit, "sides")
  if (missing(x) && !is.null(sides) && is_table(y)) {
    return(list(y = evaluate_left(sides, y), x = covariates_in(sides, y)))
  }
  if (!is.null(sides) && is_table(y)) {
    refuse(NULL, "The data frame holds the covariates too, so leave x out, and name the rest.")
  }
  list(y = y, x = covariates_for(fit, x))
}

is_table <- function(x) {
  is.list(x) && !is.null(names(x)) && !inherits(x, "rmq_points")
}

covariates_in <- function(sides, data) {
  as_covariates(evaluate_right(sides, data), sides$as_table)
}

# A weight function gets one covariate as it is, and several as a data frame.
as_covariates <- function(values, for_function) {
  if (!for_function) {
    return(values)
  }
  if (length(values) == 1) values[[1]] else structure(values, class = "data.frame")
}
