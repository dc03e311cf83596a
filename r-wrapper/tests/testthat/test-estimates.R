pigeons <- local({
  utils::data("pigeons", package = "circular", envir = environment())
  pigeons
})

test_that("the classical columns are those of circular", {
  table <- rmq_describe(rmq_compass(bearing) ~ treatment, pigeons)
  expect_identical(as.character(table$treatment), sort(unique(as.character(pigeons$treatment))))
  for (k in seq_len(nrow(table))) {
    angles <- pigeons$bearing[pigeons$treatment == table$treatment[k]]
    x <- circular::circular(angles, units = "degrees")
    expect_identical(table$n[k], length(x))
    expect_equal(table$mean[k], as.double(mean(x)) %% 360)
    expect_equal(table$resultant[k], circular::rho.circular(x))
    expect_equal(table$sd[k], circular::sd.circular(x) * 180 / pi)
    # circular inverts the Bessel ratio by an approximation, which is good to about 1%.
    expect_equal(table$kappa[k], circular::mle.vonmises(x)$kappa, tolerance = 0.02)
    expect_equal(circular::A1(table$kappa[k]), table$resultant[k], tolerance = 1e-6)
    expect_equal(table$median[k], as.double(median(x)) %% 360)
  }
})

test_that("a centre has a radius, an interval, and survives saveRDS()", {
  y <- degrees(341, 348, 352, 357, 3, 8, 12, 19, 170)
  center <- rmq_center(y)
  ends <- confint(center, level = 0.9)
  expect_identical(dimnames(ends), list("angle", c("5 %", "95 %")))
  inside <- rmq_contains(center, degrees(rep(ends, each = 2) + c(-0.5, 0.5)), 0.9)
  expect_identical(inside, c(FALSE, TRUE, TRUE, FALSE))
  reach <- abs((ends - center$estimate$coordinates + 180) %% 360 - 180)
  expect_equal(max(reach), rmq_radius(center, 0.9), tolerance = 0.01)
  expect_identical(confint(y, level = 0.9), ends)
  expect_identical(c(confint(y[1:3])), c(NA_real_, NA_real_))
  expect_output(print(center), "^Centre of 9 points")
  again <- structure(unserialize(serialize(center, NULL)), key = "in another session")
  expect_identical(summary(again), summary(center))
  sphere <- rmq_center(draws("S1", 30))
  expect_identical(c(confint(sphere)), c(0, rmq_radius(sphere)))
})

test_that("a test holds its effect, and gives other intervals after saveRDS()", {
  a <- rmq_circle(c(6.2, 7.9, 7.1, 6.4, 7.6, 6.9, 8.1, 7.3), "hours")
  b <- rmq_circle(a$coordinates + 2, "hours")
  results <- list(
    rmq_two_sample_test(a, b, rng = 1), rmq_two_sample_test(a, b, "spread", rng = 1),
    rmq_center_test(a, b[1], rng = 1), rmq_uniformity_test(a, rng = 1)
  )
  expect_equal(results[[1]]$estimate, c("angle between centres" = 2))
  expect_output(print(results[[1]]), "95 percent confidence interval.*the estimate is in hours")
  for (result in results) {
    row <- tidy(result)
    expect_identical(c(row$conf.low, row$conf.high), c(result$conf.int))
    narrow <- confint(result, level = 0.5)
    expect_lt(diff(c(narrow)), diff(result$conf.int))
    again <- structure(unserialize(serialize(result, NULL)), key = tempfile())
    expect_identical(confint(again, level = 0.5), narrow)
    expect_identical(summary(again), summary(result))
  }
  expect_equal(rmq_pairwise(results[[1]], "BH")$conf.high, results[[1]]$conf.int[2])
})

test_that("rows that look like a series draw a warning in R's terms", {
  set.seed(1)
  walk <- degrees(cumsum(stats::rnorm(200, sd = 5)))
  expect_warning(rmq_center(walk), "serial = TRUE", class = "rmq_warning")
})
