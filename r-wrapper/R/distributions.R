#' Distributions of directions, axes and rotations
#'
#' For simulation, and as the null hypothesis of [rmq_goodness_of_fit_test()]. Draws come in the
#' coordinates of `mu`. [rmq_product()] joins distributions as independent factors.
#'
#' * `rmq_von_mises()` and `rmq_von_mises_fisher()` have a density proportional to
#'   \eqn{\exp(\kappa \cos d)}, where \eqn{d} is the distance from `mu`.
#' * `rmq_bivariate_sine()` has one proportional to
#'   \eqn{\exp(\kappa_1 \cos a + \kappa_2 \cos b + \lambda \sin a \sin b)}, where \eqn{a} and
#'   \eqn{b} are the two angles' differences from `mu`.
#' * In `rmq_tangent_von_mises_fisher()`, \eqn{(1 + \cos d) / 2} has a beta distribution, and the
#'   direction around `mu` is von Mises-Fisher towards `nu`.
#' * `rmq_watson()`, for axes, has a density proportional to \eqn{\exp(\kappa \cos^2 d)}: a cluster
#'   along `mu` if `kappa` is positive, and a girdle around it if it is negative.
#' * `rmq_bingham()`, for axes or quaternions, has one proportional to
#'   \eqn{\exp(\sum_j \kappa_j \langle y, a_j \rangle^2)}, where the \eqn{a_j} are the `axes`.
#' * `rmq_isotropic_rotation()` has one proportional to \eqn{\exp(\kappa \cos d)}, where \eqn{d} is
#'   the angle of the rotation from `mu`.
#'
#' @param space [Points][rmq_points] whose space and coordinates to use, or the dimension of each
#'   factor.
#' @param mu The centre: one point, a unit vector on a sphere, or angles in `units`.
#' @param nu A point towards which the distribution is skewed.
#' @param axes Axes at right angles to each other: points, or rows of unit vectors.
#' @param kappa The concentration; for the sine model one or two, and for Bingham's one for each
#'   of `axes`.
#' @param dependence The sine model's \eqn{\lambda}.
#' @param shape The two parameters of the beta distribution.
#' @param components A list of distributions on one space.
#' @param weights Their shares; equal by default.
#' @param name A model of Hallin and Liu. For `rmq_paper_model()`, `"T1"` to `"T3"`, `"S1"` to
#'   `"S3"`, `"Ta"` to `"Tc"` or `"Sa"` to `"Sc"` (section 3.4). For `rmq_regression_model()`,
#'   `"TS1"` to `"TS3"`, `"SS1"`, `"SS2"`, `"TS1*"`, `"TS1**"`, `"TS3*"`, `"SS2*"`, `"TR1"`, `"TR2"`
#'   or `"SR"` (sections 4.4 and 4.5).
#' @inheritParams rmq_points
#' @return A list of the parameters, for [rmq_rvs()] and the functions beside it.
#' @examplesIf rmq_ready()
#' field <- rmq_von_mises_fisher(rmq_decinc(10, 60), kappa = 30)
#' rmq_mixture(list(field, rmq_uniform(2)), weights = c(0.9, 0.1))
#' rmq_paper_model("T2")
#' @name rmq_distributions
NULL

#' @rdname rmq_distributions
#' @export
rmq_uniform <- function(space) {
  forward("Uniform")
}

#' @rdname rmq_distributions
#' @export
rmq_von_mises <- function(mu, kappa, units = NULL) {
  forward("VonMises")
}

#' @rdname rmq_distributions
#' @export
rmq_von_mises_fisher <- function(mu, kappa) {
  forward("VonMisesFisher")
}

#' @rdname rmq_distributions
#' @export
rmq_tangent_von_mises_fisher <- function(mu, nu, kappa, shape) {
  forward("TangentVonMisesFisher")
}

#' @rdname rmq_distributions
#' @export
rmq_bivariate_sine <- function(mu, kappa, dependence = 0, units = NULL) {
  forward("BivariateSine")
}

#' @rdname rmq_distributions
#' @export
rmq_watson <- function(mu, kappa) {
  forward("Watson")
}

#' @rdname rmq_distributions
#' @export
rmq_bingham <- function(axes, kappa) {
  forward("Bingham")
}

#' @rdname rmq_distributions
#' @export
rmq_isotropic_rotation <- function(mu, kappa) {
  forward("IsotropicRotation")
}

#' @rdname rmq_distributions
#' @export
rmq_mixture <- function(components, weights = NULL) {
  forward("Mixture")
}

#' @rdname rmq_distributions
#' @export
rmq_paper_model <- function(name) {
  forward("paper_model")
}

#' @rdname rmq_distributions
#' @export
rmq_regression_model <- function(name) {
  forward("regression_model")
}

#' Draw from, evaluate and fit distributions
#'
#' @param model A [distribution][rmq_distributions], or for `rmq_rvs()` and `rmq_rvs_given()` a
#'   regression model.
#' @param size The number of draws.
#' @param x Values of the covariate, to draw one response for each.
#' @param points [Points][rmq_points]; for `rmq_fit()`, also a [formula][rmq_formulas] `y ~ 1`.
#' @param family One of the functions `rmq_von_mises`, `rmq_von_mises_fisher`,
#'   `rmq_bivariate_sine`, `rmq_watson`, `rmq_bingham` and `rmq_isotropic_rotation`, or
#'   an `rmq_product_family()`.
#' @param ... One family for each independent factor; the sine model takes two. A distribution is
#'   kept as it is.
#' @param weights A weight for each row; whole numbers count as repeated rows.
#' @inheritParams rmq_quantiles
#' @return `rmq_rvs()` returns points, or a list of `x` and `y` for a regression model. Densities
#'   are per unit of surface area in radians. `rmq_fit()` returns the distribution of greatest
#'   likelihood, or signals an `rmq_fit_error` if there is none.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' y <- rmq_rvs(rmq_von_mises(90, kappa = 4, units = "degrees"), 200)
#' fitted <- rmq_fit(rmq_von_mises, y)
#' fitted$kappa
#' rmq_pdf(fitted, y[1:3])
#' @export
rmq_rvs <- function(model, size, rng = NULL) {
  draws <- forward("rvs", of = "rmq_model")
  if (inherits(draws, "rmq_points")) draws else stats::setNames(draws, c("x", "y"))
}

#' @rdname rmq_rvs
#' @export
rmq_rvs_given <- function(model, x, rng = NULL) {
  forward("rvs_given", of = "rmq_regression_model")
}

#' @rdname rmq_rvs
#' @export
rmq_pdf <- function(model, points) {
  forward("pdf", of = "rmq_distribution")
}

#' @rdname rmq_rvs
#' @export
rmq_logpdf <- function(model, points) {
  forward("logpdf", of = "rmq_distribution")
}

#' @rdname rmq_rvs
#' @export
rmq_fit <- function(family, points, nan_policy = "raise", weights = NULL, data = NULL,
                    subset = NULL) {
  use_formula("points")
  family <- as_family(family)
  forward("fit", of = c("rmq_family", "rmq_product_family"))
}

#' @rdname rmq_rvs
#' @export
rmq_product_family <- function(...) {
  call_engine("ProductFamily", dots = list(...), call = sys.call())
}

#' @export
print.rmq_model <- function(x, ...) {
  cat(attr(x, "text"), fill = TRUE)
  invisible(x)
}

# The function that makes a distribution also stands for its family.
as_family <- function(x) {
  makers <- list(
    Uniform = rmq_uniform,
    Mixture = rmq_mixture,
    TangentVonMisesFisher = rmq_tangent_von_mises_fisher,
    VonMises = rmq_von_mises,
    VonMisesFisher = rmq_von_mises_fisher,
    BivariateSine = rmq_bivariate_sine,
    Watson = rmq_watson,
    Bingham = rmq_bingham,
    IsotropicRotation = rmq_isotropic_rotation
  )
  found <- names(Filter(function(maker) identical(x, maker), makers))
  if (length(found)) structure(list(family = found), class = "rmq_family") else x
}
