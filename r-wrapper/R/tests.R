#' Tests that compare samples
#'
#' Every row gets scores that depend on the pooled rows alone, and permutations compare the samples'
#' sums of them. The tests work on every space and allow ties. Samples
#' that were rounded differently are compared on the coarser of their lattices.
#'
#' @param a,b Two samples of [points][rmq_points] from one space, or `circular` objects. Or `a`
#'   is a formula that gives two groups.
#' @param y Points, or a [formula][rmq_formulas] such as `rmq_decinc(dec, inc) ~ polarity`.
#' @param groups Each row's label, as a factor or any other vector.
#' @param against `"any"` is exact, and looks for every kind of difference at once. `"location"`,
#'   `"spread"` and `"shape"` each look for one and are built to ignore the other two. They are
#'   approximate, and need 5 rows in each sample.
#' @param scores `"adaptive"` makes the scores from the points. `"ranks"` makes them from the
#'   points' images under the transport to an even grid: without ties its null law is free of the
#'   data, and it has less power. The tests of location, spread and shape have their own scores.
#' @param n_resamples The number of resamples. By default it suits the test, and large samples use
#'   the limit law.
#' @param n_jobs The number of workers. The result does not depend on it.
#' @param paired Whether row i of `a` and row i of `b` are of one subject.
#' @param blocks Each row's block, such as its subject. Groups are compared within blocks. A formula
#'   gives them as `y ~ g | block`.
#' @param clusters Each row's cluster. Rows of one cluster may depend on each other. For `a` and
#'   `b`, a list of two such vectors, in which equal labels are one cluster.
#' @param serial Whether the rows are a stationary series, in order and equally spaced.
#' @param result The result of a two-sample or k-sample test; for an interval, of any test.
#' @param level The confidence level.
#' @param correction How to correct for the number of pairs: any of [p.adjust.methods], or a method
#'   of statsmodels' `multipletests`.
#' @inheritParams rmq_quantiles
#' @return An `htest`, whose `estimate` and `conf.int` are of the effect, in `units`. Beyond the
#'   usual fields it has the `null_distribution`; its source, `calibration`; whether the level is
#'   `exact`; the `design`, with its `n_units`; and `n_dropped`. `summary()` says how the samples
#'   differ, and `confint()`, the [tidiers][rmq_tidiers] and [plot()][rmq_plots] work.
#'
#'   `rmq_differences()` returns the tests of location, spread and shape as a data frame, and
#'   `rmq_pairwise()` the test of each pair of groups.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' angles <- subset(rmq_proteins(), entry == "3EJF" & residue %in% c("ALA", "GLY", "VAL"))
#' result <- rmq_k_sample_test(rmq_torus(cbind(phi, psi), "degrees") ~ residue, data = angles)
#' result
#' rmq_pairwise(result)
#' @export
rmq_two_sample_test <- function(a, b, against = "any", n_resamples = NULL, rng = NULL,
                                nan_policy = "raise", n_jobs = NULL, scores = "adaptive",
                                paired = FALSE, clusters = NULL, serial = FALSE, data = NULL,
                                subset = NULL) {
  label <- data_name(substitute(a), substitute(b))
  blocks <- NULL
  sides <- use_formula("a", "b", blocks = TRUE)
  if (is.null(sides)) {
    clusters <- if (is.list(clusters)) unname(as.list(clusters)) else clusters
    return(labelled(forward("two_sample_test"), NULL, label))
  }
  check_two_groups(b, sys.call())
  if (!isFALSE(paired)) {
    refuse(sys.call(), "With a formula, say which rows are pairs, as in y ~ g | subject.")
  }
  result <- rmq_k_sample_test(
    a, b, against, n_resamples, rng, nan_policy, n_jobs,
    scores = scores, blocks = blocks, clusters = clusters, serial = serial
  )
  labelled(result, sides)
}

#' @rdname rmq_two_sample_test
#' @export
rmq_k_sample_test <- function(y, groups, against = "any", n_resamples = NULL, rng = NULL,
                              nan_policy = "raise", n_jobs = NULL, data = NULL,
                              scores = "adaptive", blocks = NULL, clusters = NULL, serial = FALSE,
                              subset = NULL) {
  label <- data_name(substitute(y), substitute(groups), sep = " by ")
  sides <- use_formula("y", "groups", blocks = TRUE)
  groups <- as_labels(groups)
  labelled(forward("k_sample_test"), sides, label)
}

#' @rdname rmq_two_sample_test
#' @export
rmq_confidence_interval <- function(result, level = 0.95) {
  stats::setNames(forward("confidence_interval", of = "rmq_test"), c("low", "high"))
}

#' @export
confint.rmq_test <- function(object, parm, level = 0.95, ...) {
  refuse_dots(substitute(list(...))[-1], sys.call())
  refuse_parm(parm)
  if (is.null(object[["estimate"]])) {
    refuse(sys.call(), "This test has no effect to give an interval for.")
  }
  is_kept <- identical(level, attr(object$conf.int, "conf.level"))
  ends <- if (is_kept) object$conf.int else rmq_confidence_interval(object, level)
  interval(object$effect, c(ends), tails_of(level))
}

#' @rdname rmq_two_sample_test
#' @export
rmq_differences <- function(result) {
  with_r_names(forward("differences", of = "rmq_comparison"))
}

#' @rdname rmq_two_sample_test
#' @export
rmq_pairwise <- function(result, correction = "holm") {
  with_r_names(forward("pairwise", of = "rmq_comparison"))
}

#' Tests of uniformity, a centre, goodness of fit and rotational symmetry
#'
#' Each allows for the rounding of the coordinates. Uniformity and symmetry are refused on a space
#' with a real factor.
#'
#' @param y [Points][rmq_points], a `circular` object, or a [formula][rmq_formulas] `y ~ 1`.
#' @param null A [distribution][rmq_distributions]; or a [family][rmq_fit] such as `rmq_von_mises`,
#'   which is refitted in every simulated sample. Your own distribution is a `function(size)` that
#'   returns points, and your own family is `list(fit = f)`, where `f(points)` returns a
#'   distribution.
#' @param toward One point: the direction that was predicted. The test is then one-sided.
#' @param center One point: the centre under the null. Its opposite is rejected like any other.
#' @param kind As in [rmq_center()].
#' @param clusters Each row's cluster. Rows of one cluster may depend on each other.
#' @param axis One point or, on a sphere, a unit vector. It must not be estimated from `y`.
#' @inheritParams rmq_two_sample_test
#' @return An `htest`, as for [rmq_two_sample_test()]. For a family, `fitted` is the fit.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' sites <- subset(rmq_palaeomagnetic_sites(), polarity == "normal")
#' y <- rmq_decinc(sites$dec, sites$inc)
#' rmq_uniformity_test(y)
#' rmq_center_test(y, rmq_decinc(0, -84))
#' rmq_goodness_of_fit_test(y, rmq_von_mises_fisher, n_resamples = 199)
#' rmq_symmetry_test(y, axis = rmq_decinc(0, -84))
#' @export
rmq_uniformity_test <- function(y, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                n_jobs = NULL, toward = NULL, clusters = NULL, serial = FALSE,
                                data = NULL, subset = NULL) {
  label <- data_name(substitute(y))
  sides <- use_formula("y")
  labelled(forward("uniformity_test"), sides, label)
}

#' @rdname rmq_uniformity_test
#' @export
rmq_goodness_of_fit_test <- function(y, null, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                     n_jobs = NULL, clusters = NULL, serial = FALSE, data = NULL,
                                     subset = NULL) {
  label <- data_name(substitute(y))
  sides <- use_formula("y")
  labelled(forward("goodness_of_fit_test"), sides, label)
}

#' @rdname rmq_uniformity_test
#' @export
rmq_symmetry_test <- function(y, axis, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                              n_jobs = NULL, clusters = NULL, serial = FALSE, data = NULL,
                              subset = NULL) {
  label <- data_name(substitute(y))
  sides <- use_formula("y")
  labelled(forward("symmetry_test"), sides, label)
}

#' @rdname rmq_uniformity_test
#' @export
rmq_center_test <- function(y, center, kind = "ranks", n_resamples = NULL, rng = NULL,
                            nan_policy = "raise", n_jobs = NULL, clusters = NULL, serial = FALSE,
                            data = NULL, subset = NULL) {
  label <- data_name(substitute(y))
  sides <- use_formula("y")
  labelled(forward("center_test"), sides, label)
}

#' Test of independence
#'
#' Finds dependence of any form between two variables that were observed on the same rows. For
#' time series, pass `serial = TRUE`.
#'
#' @param a [Points][rmq_points], a `circular` object, or a [formula][rmq_formulas] `a ~ b`.
#' @param b Points of any space, or a numeric vector, matrix or data frame. Plain numbers are never
#'   read as angles.
#' @param clusters Each row's cluster. Rows of one cluster may depend on each other.
#' @inheritParams rmq_two_sample_test
#' @return An `htest`, as for [rmq_two_sample_test()].
#' @examplesIf rmq_ready()
#' set.seed(1)
#' rmq_independence_test(
#'   rmq_compass(jfk_direction) ~ jfk_speed,
#'   data = rmq_winds(), subset = 1:1000, serial = TRUE, nan_policy = "omit"
#' )
#' @export
rmq_independence_test <- function(a, b, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                  n_jobs = NULL, scores = "adaptive", clusters = NULL,
                                  serial = FALSE, data = NULL, subset = NULL) {
  label <- data_name(substitute(a), substitute(b))
  sides <- use_formula("a", "b", as_variable)
  labelled(forward("independence_test"), sides, label)
}

#' @export
print.rmq_test <- function(x, ...) {
  NextMethod()
  resamples <- if (x$n_resamples > 0) paste(",", thousands(x$n_resamples), "resamples")
  level <- if (x$exact) " (exact)" else " (approximate)"
  notes <- c(
    paste0("null hypothesis: ", x$null_hypothesis),
    paste0("p-value from: ", x$calibration, resamples, level),
    if (isTRUE(nzchar(x$rounding))) x$rounding,
    if (x$n_dropped > 0) paste("rows left out for missing values:", x$n_dropped),
    if (isTRUE(x$least_pvalue > 0.05)) paste("least possible p-value:", signif(x$least_pvalue, 3)),
    if (isTRUE(nzchar(x$units))) paste("the estimate is in", x$units),
    if (is.null(x$design)) "assumes that the rows are independent" else paste("design:", x$design),
    if (isTRUE(nzchar(x$caution))) paste("caution:", x$caution),
    if (inherits(x, "rmq_comparison")) "summary() says how the samples differ"
  )
  writeLines(c(strwrap(notes, exdent = 2), ""))
  invisible(x)
}

# Name the data of a test, and keep what augment() needs to find a comparison's rows.
labelled <- function(result, sides, label) {
  result$data.name <- if (is.null(sides)) label else sides$label
  structure(result, sides = if (inherits(result, "rmq_comparison")) sides[c("rows", "seen")])
}

# The right side of a test of independence: real columns, or points on their product.
as_variable <- function(values) {
  if (length(values) == 1) {
    return(values[[1]])
  }
  is_points <- vapply(values, inherits, NA, c("rmq_points", "circular"))
  if (!any(is_points)) {
    return(data.frame(values, check.names = FALSE))
  }
  values[!is_points] <- lapply(values[!is_points], rmq_real)
  do.call(rmq_product, values)
}

with_r_names <- function(table) {
  renamed <- c(
    pvalue = "p.value", pvalue_corrected = "p.adjusted", method = "calibration",
    low = "conf.low", high = "conf.high"
  )
  known <- names(table) %in% names(renamed)
  names(table)[known] <- renamed[names(table)[known]]
  table
}
