test_that("for the same seed, R and a separate Python give identical answers", {
  y <- draws("S3", 60)
  new <- draws("S1", 25, rng = 2^40)
  angles <- draws("T3", 60)
  winds <- rmq_winds()[1:100, ]
  tied <- rmq_torus(winds[c("jfk_direction", "lga_direction")], "degrees")
  q <- rmq_quantiles(y, rng = 3)
  run <- function(test, ..., n_resamples = 199) {
    test(..., n_resamples = n_resamples, rng = 4)[c("statistic", "p.value")]
  }
  groups <- rmq_k_sample_test(angles, rep(c("a", "b", "c"), 20), "location", 199, rng = 4)
  pairs <- rmq_rvs(rmq_regression_model("SR"), 150, rng = 1)
  m <- rmq_quantile_regression(y ~ x, data = pairs, rng = 5)
  rows <- function(i) lapply(pairs, `[`, i)
  ours <- list(
    draws = new$vectors,
    density = rmq_logpdf(rmq_paper_model("Sb"), new),
    fit = rmq_fit(rmq_bivariate_sine, angles)$kappa,
    product = rmq_product(rmq_latlon(10, -20), rmq_decinc(30, 40), rmq_circle(5, "hours"))$vectors,
    cost = rmq_transport(y, new, source_weights = 0:59)$cost,
    ranks = q$ranks,
    signs = q$signs,
    levels = q$levels,
    level = rmq_level(q, new),
    contains = rmq_contains(q, new, 0.5),
    cdf = rmq_cdf(q, new)$vectors,
    ppf = rmq_ppf(q, new)$vectors,
    contour = rmq_contour(q, 0.5)[[1]]$coordinates,
    calibrated = rmq_calibrate(q, new)$levels,
    strips = rmq_quantiles(angles, "strips", n_rings = 4, rng = 3)$ranks,
    bands = rmq_quantiles(y, "bands", weights = 0:59, rng = 3)$tangent_signs,
    densest = rmq_level(rmq_calibrate(rmq_density_regions(y, 0:59), new), y),
    weighted = rmq_fit(rmq_von_mises_fisher, y, weights = 0:59)$kappa,
    `repeat` = rmq_repeat(y[1:3], c(2, 0, 1))$vectors,
    tied = rmq_quantiles(tied, rng = 3, nan_policy = "omit")$ranks,
    mean = rmq_frechet_mean(y, 0:59)$vectors,
    bandwidth = m$bandwidth,
    at = rmq_level(rmq_at(m, 2), new),
    sweep = rmq_level(rmq_sweep(m, c(1, 3))[[2]], new),
    median = rmq_median(m, c(1, 3))$vectors,
    pairs = rmq_level(rmq_calibrate(m, rows(1:9)), rows(10:20)),
    inside = rmq_contains(m, rows(1:9), level = 0.5, exact = TRUE),
    two = run(rmq_two_sample_test, y, new),
    k = groups[c("statistic", "p.value")],
    pairwise = rmq_pairwise(groups)$p.adjusted,
    differences = rmq_differences(groups)$p.value,
    independence = run(rmq_independence_test, y, angles),
    real = run(rmq_independence_test, tied, winds$jfk_speed, nan_policy = "omit"),
    uniformity = run(rmq_uniformity_test, angles),
    given = run(rmq_goodness_of_fit_test, y, rmq_paper_model("S3")),
    family = run(rmq_goodness_of_fit_test, new, rmq_von_mises_fisher, n_resamples = 19),
    toward = run(rmq_uniformity_test, new, toward = new[1]),
    center = run(rmq_center_test, y, y[1], serial = TRUE),
    paired = run(rmq_two_sample_test, y[1:25], new, paired = TRUE),
    clusters = run(rmq_two_sample_test, y, new, clusters = list(0:59 %/% 3, 20 + 0:24 %/% 2)),
    interval = confint(groups, level = 0.8),
    radius = rmq_radius(rmq_center(y, "mean", clusters = 0:59 %/% 3), 0.9),
    symmetry = run(rmq_symmetry_test, new, c(0, 0, 1))
  )
  lines <- strsplit(python_output(test_path("answers.py")), " ")
  expect_identical(vapply(lines, `[`, "", 1), names(ours))
  for (line in lines) {
    theirs <- as.double(replace(line, line == "nan", NA)[-1])
    expect_identical(as.double(unlist(ours[line[1]])), theirs, label = line[1])
  }
})
