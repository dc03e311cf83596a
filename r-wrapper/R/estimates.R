#' Summarise a sample, or each group of it
#'
#' Gives the classical and the robust summaries, in the coordinates and units of the points.
#'
#' @param y [Points][rmq_points], a `circular` object, or a [formula][rmq_formulas] such as
#'   `rmq_decinc(dec, inc) ~ polarity`.
#' @param groups Each row's label, as a factor or any other vector; or a data frame of such.
#' @inheritParams rmq_center
#' @return A data frame with a row for each group. Where there are several coordinates, their names
#'   are suffixes, as in `mean_dec`.
#'
#'   * `n`: the rows used.
#'   * `mean`: the mean direction, or the principal axis. It is `NA` if the rows balance.
#'   * `resultant`, `sd`, `kappa`: the mean resultant length R, the circular standard deviation
#'     \eqn{\sqrt{-2 \log R}}, and the maximum-likelihood concentration.
#'   * `k`, `alpha95`: on the sphere, Fisher's precision and his cone of confidence.
#'   * `median`: the point of least mean distance.
#'   * `center`, `radius`: the estimate of [rmq_center()], and its radius at 95%.
#' @examplesIf rmq_ready()
#' sites <- rmq_palaeomagnetic_sites()
#' rmq_describe(rmq_decinc(dec, inc) ~ polarity, data = sites, nan_policy = "omit")
#' @export
rmq_describe <- function(y, groups = NULL, weights = NULL, clusters = NULL, serial = FALSE,
                         nan_policy = "raise", data = NULL, subset = NULL) {
  name <- variable_name(substitute(groups))
  use_formula("y", "groups", read = function(columns) if (length(columns)) columns, least = 0)
  if (is.null(groups)) {
    return(forward("describe")[-1])
  }
  if (is.matrix(groups)) {
    groups <- as.data.frame(groups)
  } else if (!is_table(groups)) {
    groups <- stats::setNames(list(groups), c(name, "group")[1])
  }
  keys <- data.frame(groups, check.names = FALSE)
  groups <- as_labels(groups)
  table <- forward("describe")
  rows <- match(table[[1]], groups)
  cbind(vctrs::vec_slice(`rownames<-`(keys, NULL), rows), table[-1])
}

#' The centre of a sample, with confidence regions
#'
#' Each row pulls at the centre in its own direction, and the estimate is where the pulls balance.
#' The confidence regions assume no model. With no clear centre, or too few rows for the level, the
#' region is the whole space.
#'
#' @param y [Points][rmq_points], a `circular` object, or a [formula][rmq_formulas] `y ~ 1`.
#' @param kind With `"ranks"`, a row's pull grows with the rank of its distance: nearly as precise
#'   as the mean on clean data, and little moved by strays. `"mean"` is the mean direction or
#'   principal axis, and `"median"` the point of least mean distance.
#' @param weights A sampling weight for each row.
#' @param clusters Each row's cluster. Rows of one cluster may depend on each other.
#' @param serial Whether the rows are a stationary series, in order and equally spaced.
#' @param center,object A result of `rmq_center()`. `confint()` also takes points.
#' @param level The confidence level.
#' @param parm,... Not used.
#' @inheritParams rmq_quantiles
#' @return An `rmq_center` object, whose `estimate` is one point. [rmq_contains()], [rmq_contour()],
#'   `summary()`, [plot()][rmq_plots] and the [tidiers][rmq_tidiers] work on it.
#'
#'   `rmq_radius()` is the farthest reach of the confidence region from the estimate, in `units`.
#'   On a circle, `confint()` gives the ends of the arc, or `NA` if that is the whole circle. In
#'   other spaces it bounds the true centre's distance from the estimate.
#' @examplesIf rmq_ready()
#' center <- rmq_center(rmq_compass(c(341, 348, 352, 357, 3, 8, 12, 19, 170)))
#' center
#' confint(center)
#' rmq_contains(center, rmq_compass("N"), 0.95)
#' @export
rmq_center <- function(y, kind = "ranks", weights = NULL, clusters = NULL, serial = FALSE,
                       nan_policy = "raise", data = NULL, subset = NULL) {
  sides <- use_formula("y")
  structure(forward("center"), sides = sides)
}

#' @rdname rmq_center
#' @export
rmq_radius <- function(center, level = 0.95) {
  forward("radius", of = "rmq_center")
}

#' @rdname rmq_center
#' @importFrom stats confint
#' @export
confint.rmq_center <- function(object, parm, level = 0.95, ...) {
  refuse_dots(substitute(list(...))[-1], sys.call())
  if (length(object$estimate$names) > 1) {
    return(interval("distance", c(0, rmq_radius(object, level)), c("lower", "upper")))
  }
  arcs <- rmq_contour(object, level)
  ends <- if (length(arcs)) as.double(arcs[[1]][c(1, length(arcs[[1]]))]) else c(NA_real_, NA_real_)
  interval(object$estimate$names, ends, tails_of(level))
}

#' @rdname rmq_center
#' @export
confint.rmq_points <- function(object, parm, level = 0.95, ...) {
  confint(rmq_center(object, ...), level = level)
}

interval <- function(name, ends, labels) {
  matrix(ends, 1, dimnames = list(name, labels))
}

tails_of <- function(level) {
  paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3), "%")
}
