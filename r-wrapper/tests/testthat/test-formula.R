set.seed(1)
table <- data.frame(
  angle = c(-999, round(stats::rnorm(47, 30, 20), 1)), g = c("a", "b"), x = stats::runif(48),
  w = 1:48, site = rep(1:8, each = 6), use = c(FALSE, NA, rep(TRUE, 46))
)
part <- table[3:48, ]
y <- with(part, rmq_circle(angle, "degrees"))
one <- rmq_circle(angle, "degrees") ~ 1
by_g <- rmq_circle(angle, "degrees") ~ g
on_x <- rmq_circle(angle, "degrees") ~ x

test_that("every analysis gives with a formula and subset what it gives on those rows", {
  same <- function(f, formula, direct, ...) {
    ours <- f(formula, ..., data = table, subset = use)
    theirs <- do.call(f, c(list(y), direct, list(...)))
    numbers <- function(x) Filter(is.numeric, as.data.frame(x))
    expect_identical(numbers(ours), numbers(theirs))
  }
  same(rmq_quantiles, one, NULL, rng = 1)
  same(rmq_density_regions, ~ rmq_circle(angle, "degrees"), NULL)
  same(rmq_center, one, NULL)
  same(rmq_describe, one, NULL)
  same(rmq_describe, by_g, list(part$g))
  same(rmq_uniformity_test, one, NULL, n_resamples = 19, rng = 1)
  same(rmq_center_test, one, NULL, center = degrees(30), n_resamples = 19, rng = 1)
  same(rmq_symmetry_test, one, NULL, axis = degrees(30), n_resamples = 19, rng = 1)
  same(rmq_goodness_of_fit_test, one, NULL, null = rmq_von_mises, n_resamples = 9, rng = 1)
  same(rmq_k_sample_test, by_g, list(part$g), n_resamples = 19, rng = 1)
  same(rmq_independence_test, on_x, list(part$x), n_resamples = 19, rng = 1)
  same(rmq_quantile_regression, on_x, list(part["x"]), bandwidth = 1)
  halves <- unname(split(y, part$g))
  expect_identical(
    rmq_two_sample_test(by_g, table, subset = use, rng = 1)$p.value,
    rmq_two_sample_test(halves[[1]], halves[[2]], rng = 1)$p.value
  )
  expect_identical(rmq_transport(by_g, table, subset = -(1:2)), do.call(rmq_transport, halves))
  expect_identical(rmq_fit(rmq_von_mises, one, data = part), rmq_fit(rmq_von_mises, y))
  expect_identical(rmq_frechet_mean(one, part), rmq_frechet_mean(y))
})

test_that("weights and clusters are columns of the data, or values beside it", {
  expected <- rmq_center(y, weights = part$w, clusters = part$site)
  outside <- table$w
  found <- rmq_center(one, table, weights = outside, clusters = site, subset = use)
  expect_identical(tidy(found), tidy(expected))
  expect_identical(rmq_frechet_mean(one, w, data = part), rmq_frechet_mean(y, part$w))
  free <- rmq_frechet_mean(rmq_circle(table$angle, "degrees") ~ 1, subset = table$use)
  expect_identical(free, rmq_frechet_mean(y))
})

test_that("blocks follow a bar, and designs come from the data", {
  table$pair <- rep(1:24, each = 2)
  within <- rmq_circle(angle, "degrees") ~ g | pair
  paired <- rmq_two_sample_test(y[part$g == "a"], y[part$g == "b"], rng = 1, paired = TRUE)
  for (test in list(rmq_two_sample_test, rmq_k_sample_test)) {
    result <- test(within, table, subset = use, rng = 1)
    expect_identical(result[c("p.value", "n_units")], paired[c("p.value", "n_units")])
    expect_match(result$data.name, "by g within pair")
    expect_identical(test(by_g, part, rng = 1, clusters = site)$n_units, 8L)
  }
  by_name <- rmq_k_sample_test(by_g, table, subset = use, blocks = pair, rng = 1)
  expect_identical(by_name$p.value, paired$p.value)
  expect_output(print(paired), "design: 23 independent pairs")
  expect_error(rmq_two_sample_test(by_g, part, paired = TRUE), "y ~ g | subject", fixed = TRUE)
  expect_error(rmq_k_sample_test(within, table, blocks = site, subset = use), "not both")
})

test_that("errors count the rows of the whole table", {
  table$angle[7] <- NA
  error <- expect_error(rmq_quantiles(one, table, subset = use), "missing values in row 7")
  expect_identical(error$rows, 7L)
  expect_error(rmq_quantiles(degrees(NA, 1:5)), "in row 1")
})

test_that("combinations of labels stay apart, whatever they spell", {
  labels <- data.frame(a = c("1.5", "1"), b = c("2", "5.2"))[rep(1:2, 23), ]
  expect_match(rmq_k_sample_test(y ~ a + b, labels, n_resamples = 9)$method, "^2-")
  described <- rmq_describe(y ~ a + b, labels)
  expect_identical(described[1:3], data.frame(a = c("1.5", "1"), b = c("2", "5.2"), n = 23L))
})

test_that("formulas that do not fit the analysis are refused", {
  expect_error(rmq_quantiles(by_g, part), "y ~ 1")
  expect_error(rmq_two_sample_test(y ~ site, part), "two groups, and it gives 8")
  expect_error(rmq_independence_test(y ~ x | site, part), "Only comparisons")
  expect_error(rmq_quantiles(y, subset = 1:5), "only with a formula")
  expect_error(rmq_quantiles(one, table, subset = c(TRUE, FALSE)), "condition on the 48 rows")
})

test_that("results have tidy(), glance() and augment()", {
  q <- rmq_quantiles(one, table, subset = use)
  expect_identical(augment(q, table), cbind(part, .rank = q$ranks, .level = predict(q)))
  expect_identical(augment(q, part), augment(q, table))
  expect_identical(augment(q, newdata = part[1:3, ])$.level, predict(q, y[1:3]))
  expect_error(augment(q, part[1:3, ]), "data has 3 rows")
  fit <- rmq_quantile_regression(on_x, table, bandwidth = 1, subset = use)
  expect_identical(augment(fit, table)$.fitted, rmq_median(fit, part))
  expect_identical(augment(fit, table)$.level, predict(fit))
  expect_named(augment(fit, newdata = data.frame(x = 0.5)), c("x", ".fitted"))
  test <- rmq_k_sample_test(by_g, table, subset = use, n_resamples = 9)
  expect_identical(augment(test, table)$.group, part$g)
  center <- rmq_center(y)
  expect_true(augment(center)$.fitted[46] == center$estimate)
  for (result in list(q, fit, test, center, rmq_density_regions(y))) {
    expect_identical(glance(result)[c("n", "n_dropped")], data.frame(n = 46L, n_dropped = 0L))
    expect_s3_class(tidy(result), "data.frame")
    expect_identical(nrow(augment(result)), 46L)
  }
  expect_identical(glance(rmq_quantiles(c(y, NA), nan_policy = "omit"))$n_dropped, 1L)
})

halves <- data.frame(g = rep(c("a", "b"), each = 6), x = 1:12, y = rmq_compass(c(1:6, 101:106)))

test_that("augment() refuses a table in another order", {
  results <- list(
    rmq_quantiles(y ~ 1, halves, subset = g == "a"), rmq_center(y ~ 1, halves),
    rmq_two_sample_test(y ~ g, halves), rmq_quantile_regression(y ~ x, halves, bandwidth = 3)
  )
  for (result in results) {
    expect_error(augment(result, halves[c(7:12, 1:6), ]), "sorted or changed")
    expect_identical(augment(result, transform(halves, g = factor(g)))$x[1:6], 1:6)
  }
  expect_error(predict(results[[4]], data.frame(x = 1)), "lack the column y.*rmq_median")
})

test_that("tables may be piped, and their groups are not pooled", {
  table <- rmq_describe(y ~ g, halves)
  expect_identical(halves |> rmq_describe(y ~ g), table)
  expect_identical(halves |> dplyr::group_by(g) |> rmq_describe(y ~ g), table)
  test <- halves |> rmq_k_sample_test(y ~ g, rng = 1)
  expect_identical(tidy(test), tidy(rmq_k_sample_test(y ~ g, halves, rng = 1)))
  expect_error(rmq_describe(y ~ 1, dplyr::group_by(halves, g)), "grouped by g")
  expect_error(rmq_center(y ~ 1, dplyr::group_by(halves, g)), "grouped by g")
  crossed <- rmq_describe(halves$y, list(halves$g, late = halves$x > 8))
  expect_equal(crossed[1:3], data.frame(group1 = c("a", "b", "b"), late = 1:3 > 2, n = c(6, 2, 4)))
})

test_that("arguments in the wrong place are refused", {
  for (x in list(halves$y, rmq_center(halves$y), rmq_two_sample_test(y ~ g, halves))) {
    expect_error(confint(x, 0.5), "leave parm out")
  }
  expect_error(rmq_center(y ~ 1, halves, clusters = y), "clusters must be labels")
})
