test_that("a fit has plain fields in line with the input, and R's usual methods", {
  y <- degrees(350, 355, NA, 0, 10, 15)
  q <- rmq_quantiles(y, nan_policy = "omit")
  expect_identical(q$ranks, c(2L, 1L, NA, 0L, 1L, 2L))
  expect_equal(q$levels, q$ranks / 3)
  expect_equal(predict(q), rmq_level(q, y, nan_policy = "omit"))
  expect_identical(rmq_contains(q, y, 0.5, nan_policy = "omit"), q$ranks < 2)
  expect_identical(as.data.frame(q)[1:2], data.frame(angle = y$coordinates, rank = q$ranks))
  expect_identical(tidy(q), as.data.frame(q))
  expect_output(print(q), "^Quantiles of")
  expect_output(print(summary(q)), "1 omitted")
})

test_that("density regions print, plot and save, and bad weights name their rows from 1", {
  y <- draws("S3", 80)
  d <- rmq_density_regions(y)
  expect_output(print(summary(d)), "Density regions.*Mode")
  path <- withr::local_tempfile()
  rmq_save(d, path)
  expect_identical(predict(rmq_load(path)), predict(d))
  expect_s3_class(ggplot2::autoplot(d), "ggplot")
  expect_error(rmq_cdf(d, y), "has no cdf")
  expect_error(rmq_quantiles(y, weights = c(1, -1, 3:80)), "negative in row 2")
  expect_error(rmq_repeat(y[1:2], c(1, 0.5)), "whole number in row 2")
})

test_that("fits that the first release kept with saveRDS() still answer", {
  kept <- readRDS(test_path("fits-format-1.rds"))
  expect_identical(as.data.frame(kept$quantiles)$rank, kept$quantiles$ranks)
  expect_identical(is.na(predict(kept$quantiles)), is.na(kept$points))
  expect_equal(rmq_median(kept$regression, c(10, 20))$vectors, kept$medians$vectors)
  expect_lt(rmq_level(kept$local, kept$local$median), 0.05)
})

test_that("a transport's rows count from 1", {
  plan <- rmq_transport(degrees(350, NA, 100), degrees(90, 10), nan_policy = "omit")$plan
  expect_equal(plan, data.frame(source = c(1L, 3L), target = 2:1, mass = 0.5))
})

test_that("a test is an htest that says what it dropped and how the samples differ", {
  early <- degrees(1:12 * 3, NA)
  late <- degrees(100 + 1:12 * 3)
  result <- rmq_two_sample_test(early, late, n_resamples = 199, rng = 1, nan_policy = "omit")
  expect_s3_class(result, "htest")
  expect_identical(result$p.value, (1 + sum(result$null_distribution >= result$statistic)) / 200)
  expect_output(print(result), "data:  early and late.*p-value = .*missing values: 1")
  expect_output(print(summary(result)), "a and b lie 100")
  expect_identical(rmq_differences(result)$against, c("location", "spread"))
  expect_identical(tidy(result)$p.value, result$p.value)
})

test_that("a formula finds its variables in data, and keeps the order of a factor's levels", {
  table <- data.frame(hour = (1:18)^1.1, ward = factor(c("z", "a", "m"), c("z", "x", "m", "a")))
  table$night <- table$hour > 10
  y <- rmq_circle(table$hour, "hours")
  direct <- rmq_k_sample_test(y, table$ward, n_resamples = 99, rng = 1)
  result <- rmq_k_sample_test(rmq_circle(hour, "hours") ~ ward, table, n_resamples = 99, rng = 1)
  expect_identical(result$p.value, direct$p.value)
  expect_identical(result$data.name, 'rmq_circle(hour, "hours") by ward')
  expect_identical(rmq_pairwise(result)$first, c("z", "z", "m"))
  expect_match(rmq_k_sample_test(y ~ ward * night, data = table, n_resamples = 9)$method, "^6-")
  expect_error(rmq_k_sample_test(y ~ 1), "variable on its right")
  expect_error(rmq_k_sample_test(y ~ ward, "location", data = table), "name the other arguments")
  expect_error(rmq_k_sample_test(y, table$ward, data = table), "only with a formula")
})

test_that("distributions are plain values that can be nested, fitted and drawn from", {
  skewed <- rmq_tangent_von_mises_fisher(c(0, 0, 1), c(1, 0, 0), 2, shape = c(5, 2))
  model <- rmq_product(rmq_mixture(list(skewed, rmq_uniform(2))), rmq_von_mises(6, 3, "hours"))
  y <- rmq_rvs(model, 2000, rng = 1)
  expect_identical(y$manifold, 2:1)
  expect_equal(rmq_pdf(model, y), exp(rmq_logpdf(model, y)))
  fitted <- rmq_fit(rmq_product_family(rmq_uniform(2), rmq_von_mises), y)
  expect_equal(fitted$factors[[2]]$kappa, 3, tolerance = 0.1)
  expect_equal(fitted$factors[[2]]$mu$coordinates, 6, tolerance = 0.05)
  expect_output(print(skewed), "rmq_tangent_von_mises_fisher(mu = c(0, 0, 1)", fixed = TRUE)
})

test_that("the user's own family is refitted in R", {
  y <- rmq_rvs(rmq_von_mises(1, 2, "radians"), 30, rng = 1)
  own <- list(fit = function(points) rmq_fit(rmq_von_mises, points))
  found <- rmq_goodness_of_fit_test(y, own, n_resamples = 19, rng = 1)$null_distribution
  in_python <- reticulate::py_run_string(local = TRUE, paste(
    sep = "\n", "import types, rmquantile as rq", "family = rq.distributions.VonMises",
    "y, own = family(1, 2, 'radians').rvs(30, rng=1), types.SimpleNamespace(fit=family.fit)",
    "null = rq.goodness_of_fit_test(y, own, n_resamples=19, rng=1).null_distribution"
  ))
  expect_equal(found, c(in_python$null))
  expect_error(rmq_goodness_of_fit_test(y, function(size) stop("my fault")), "^my fault$")
  expect_error(rmq_goodness_of_fit_test(y, stats::runif), "bare numbers")
})

test_that("the example data have their documented shape", {
  tables <- list(rmq_comets(), rmq_winds(), rmq_palaeomagnetic_sites(), rmq_proteins())
  expect_identical(vapply(tables, nrow, 0L), c(3768L, 8714L, 133L, 6756L))
  expect_identical(rmq_winds()$time[1], as.POSIXct("2013-01-01 06:00", tz = "UTC"))
})

test_that("tests that the first release saved keep their own numbers, and can be used", {
  saved <- readRDS(test_path("tests-0.1.0.rds"))
  withr::local_pdf(NULL)
  for (result in saved) {
    expect_output(print(result), "p-value = ")
    expect_output(print(summary(result)), paste0("p-value +", result$p.value, " "))
    expect_no_error(plot(result))
  }
  expect_output(print(summary(saved$family)), "Fitted +rmq_von_mises")
  expect_identical(nrow(rmq_pairwise(saved$groups)), 3L)
  expect_identical(rmq_differences(saved$groups)$against, c("location", "spread"))
})

test_that("tests take rank scores, and say when samples were rounded alike", {
  fine <- degrees(seq(1, 179, by = 2))
  coarse <- degrees(rep(0:4 * 45, c(11, 23, 22, 23, 11)))
  result <- rmq_two_sample_test(fine, coarse, n_resamples = 99, rng = 1, scores = "ranks")
  expect_match(result$method, "rank test")
  expect_gt(result$p.value, 0.5)
  expect_output(print(result), "coarsest lattice: steps of 45")
  expect_identical(rmq_independence_test(fine, 1:90, 99, scores = "ranks")$p.value, 0.01)
  expect_error(rmq_two_sample_test(fine[1:4], coarse, "spread"), "takes 5")
})

test_that("points and fits that were damaged while kept are refused", {
  y <- degrees(350, 10, 20, 40, 30, 5)
  cut <- utils::modifyList(attr(y, "layout"), list(charts = "[{"))
  expect_error(rmq_center(structure(y, layout = cut)), "damaged")
  expect_error(rmq_center(structure(y, layout = NULL)), "damaged")
  fit <- rmq_density_regions(y)
  saved <- attr(fit, "saved")
  for (bytes in list(saved[1:500], replace(saved, 300, !saved[300]))) {
    expect_error(summary(structure(fit, saved = bytes, key = "another session's")), "damaged")
  }
})
