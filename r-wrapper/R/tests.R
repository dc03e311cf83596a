#' Tests that compare samples
#'
#' Every row gets scores that depend on the pooled rows alone, and permutations compare the samples'
#' sums of them. The tests work on every space, allow ties, and assume independent rows. Samples
#' that were rounded differently are compared on the coarser of their lattices.
#'
#' @param a,b Two samples of [points][rmq_points] from one space, or `circular` objects.
#' @param y Points, or a formula such as `rmq_decinc(dec, inc) ~ polarity`. With several variables
#'   on its right, the groups are their combinations.
#' @param groups Each row's label, as a factor or any other vector.
#' @param data A data frame in which to look up the formula's variables.
#' @param against `"any"` is exact, and looks for every kind of difference at once. `"location"`,
#'   `"spread"` and `"shape"` each look for one and are built to ignore the other two. They are
#'   approximate, and need 5 rows in each sample.
#' @param scores `"adaptive"` makes the scores from the points. `"ranks"` makes them from the
#'   points' images under the transport to an even grid: without ties its null law is free of the
#'   data, and it has less power. The tests of location, spread and shape have their own scores.
#' @param n_resamples The number of resamples. By default it suits the test, and large samples use
#'   the limit law.
#' @param n_jobs The number of workers. The result does not depend on it.
#' @param result The result of a two-sample or k-sample test.
#' @param correction How to correct for the number of pairs: `"holm"`, `"bonferroni"`, `"fdr_bh"`,
#'   or another method of statsmodels' `multipletests`.
#' @inheritParams rmq_quantiles
#' @return An `htest`. Beyond the usual fields it has the `null_distribution`; its source,
#'   `calibration`; whether the level is `exact`; and `n_dropped`. `summary()` says how the samples
#'   differ, and `tidy()`, `as.data.frame()` and [plot()][rmq_plots] work.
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
                                nan_policy = "raise", n_jobs = NULL, scores = "adaptive") {
  label <- data_name(substitute(a), substitute(b))
  labelled(label, forward("two_sample_test"))
}

#' @rdname rmq_two_sample_test
#' @export
rmq_k_sample_test <- function(y, groups, against = "any", n_resamples = NULL, rng = NULL,
                              nan_policy = "raise", n_jobs = NULL, data = NULL,
                              scores = "adaptive") {
  label <- data_name(substitute(y), substitute(groups), sep = " by ")
  data <- formula_data(y, if (!missing(groups)) groups, data, sys.call())
  if (inherits(y, "formula")) {
    sides <- read_formula(y, data, sys.call())
    label <- paste(data_name(y[[2]]), "by", paste(names(sides$right), collapse = " and "))
    groups <- interaction(lapply(evaluate_right(sides, data), as_labels), drop = TRUE)
    y <- evaluate_left(sides, data)
  }
  groups <- as_labels(groups)
  labelled(label, forward("k_sample_test"))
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

#' Tests of uniformity, goodness of fit and rotational symmetry
#'
#' Each allows for the rounding of the coordinates, and assumes independent rows. Uniformity and
#' symmetry are refused on a space with a real factor.
#'
#' @param y [Points][rmq_points], or a `circular` object.
#' @param null A [distribution][rmq_distributions]; or a [family][rmq_fit] such as `rmq_von_mises`,
#'   which is refitted in every simulated sample. Your own distribution is a `function(size)` that
#'   returns points, and your own family is `list(fit = f)`, where `f(points)` returns a
#'   distribution.
#' @param axis One point or, on a sphere, a unit vector. It must not be estimated from `y`.
#' @inheritParams rmq_two_sample_test
#' @return An `htest`, as for [rmq_two_sample_test()]. For a family, `fitted` is the fit.
#' @examplesIf rmq_ready()
#' set.seed(1)
#' sites <- subset(rmq_palaeomagnetic_sites(), polarity == "normal")
#' y <- rmq_decinc(sites$dec, sites$inc)
#' rmq_uniformity_test(y)
#' rmq_goodness_of_fit_test(y, rmq_von_mises_fisher, n_resamples = 199)
#' rmq_symmetry_test(y, axis = rmq_decinc(0, -84))
#' @export
rmq_uniformity_test <- function(y, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                n_jobs = NULL) {
  labelled(data_name(substitute(y)), forward("uniformity_test"))
}

#' @rdname rmq_uniformity_test
#' @export
rmq_goodness_of_fit_test <- function(y, null, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                     n_jobs = NULL) {
  labelled(data_name(substitute(y)), forward("goodness_of_fit_test"))
}

#' @rdname rmq_uniformity_test
#' @export
rmq_symmetry_test <- function(y, axis, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                              n_jobs = NULL) {
  labelled(data_name(substitute(y)), forward("symmetry_test"))
}

#' Test of independence
#'
#' Finds dependence of any form between two variables that were observed on the same rows. The
#' rows must be independent of each other, so thin a time series first.
#'
#' @param a [Points][rmq_points], or a `circular` object.
#' @param b Points of any space, or a numeric vector, matrix or data frame. Plain numbers are never
#'   read as angles.
#' @inheritParams rmq_two_sample_test
#' @return An `htest`, as for [rmq_two_sample_test()].
#' @examplesIf rmq_ready()
#' set.seed(1)
#' winds <- rmq_winds()[seq(1, 8714, by = 72), ]
#' direction <- rmq_circle(winds$jfk_direction, "degrees")
#' rmq_independence_test(direction, winds$jfk_speed, nan_policy = "omit")
#' @export
rmq_independence_test <- function(a, b, n_resamples = NULL, rng = NULL, nan_policy = "raise",
                                  n_jobs = NULL, scores = "adaptive") {
  labelled(data_name(substitute(a), substitute(b)), forward("independence_test"))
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
    "assumes that the rows are independent",
    if (inherits(x, "rmq_comparison")) "summary() says how the samples differ"
  )
  writeLines(c(strwrap(notes, exdent = 2), ""))
  invisible(x)
}

#' @export
as.data.frame.rmq_test <- function(x, ...) {
  data.frame(
    statistic = unname(x$statistic),
    x[c("p.value", "method", "calibration", "n_resamples", "exact", "n", "n_dropped")]
  )
}

#' @export
tidy.rmq_test <- function(x, ...) {
  as.data.frame(x)
}

labelled <- function(label, result) {
  force(label)
  result$data.name <- label
  result
}

# do.call() passes values where expressions are expected, and those can be huge.
data_name <- function(..., sep = " and ") {
  text <- function(x) if (is.language(x)) deparse1(x) else "the data"
  paste(vapply(list(...), text, ""), collapse = sep)
}

as_labels <- function(groups) {
  if (is.data.frame(groups) || is.matrix(groups)) {
    return(interaction(lapply(as.data.frame(groups), as_labels), drop = TRUE))
  }
  labels <- factor(groups)
  labels[is.na(groups) | !nzchar(trimws(levels(labels)))[labels]] <- NA
  droplevels(labels)
}

with_r_names <- function(table) {
  renamed <- c(pvalue = "p.value", pvalue_corrected = "p.adjusted", method = "calibration")
  known <- names(table) %in% names(renamed)
  names(table)[known] <- renamed[names(table)[known]]
  table
}
