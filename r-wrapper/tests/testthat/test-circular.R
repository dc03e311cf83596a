test_that("a circular object keeps its units, zero and rotation", {
  east <- rmq_circle(bearings(90))
  expect_equal(east$vectors, cbind(1, 0))
  expect_equal(rmq_circle(circular::circular(6, units = "hours"))$vectors, cbind(0, 1))
  expect_equal(rmq_circle(circular::circular(pi / 2, zero = pi))$vectors, cbind(0, -1))
  q <- rmq_quantiles(bearings(350, 355, 5, 20, 40))
  expect_equal(q$median$coordinates, bearings(5), ignore_attr = "class")
  expect_equal(rmq_circle(q$median$coordinates)$vectors, rmq_circle(bearings(5))$vectors)
})

test_that("bearings give the answers of the same plain numbers", {
  angles <- c(350, 355, 5, 20, 41, 33, 12)
  plain <- rmq_quantiles(degrees(angles))
  q <- rmq_quantiles(bearings(angles))
  expect_equal(as.data.frame(q), as.data.frame(plain))
  expect_equal(as.matrix(rmq_contour(q, 0.6)[[1]]), as.matrix(rmq_contour(plain, 0.6)[[1]]))
})

test_that("objects with different conventions are compared as directions", {
  x <- bearings(350, 355, 5, 20, 41, 33, 12)
  other <- circular::conversion.circular(x, units = "radians", zero = 0, rotation = "counter")
  expect_equal(rmq_transport(x, other)$cost, 0)
  q <- rmq_quantiles(x)
  expect_equal(predict(q, other), predict(q, x), tolerance = 1e-6)
  path <- withr::local_tempfile()
  rmq_save(q, path)
  expect_identical(predict(rmq_load(path), other), predict(q, other))
})

test_that("bearings are not compared with angles that state no convention", {
  x <- bearings(350, 355, 5, 20, 40)
  message <- "own zero or rotation"
  expect_error(predict(rmq_quantiles(x), degrees(10)), message)
  expect_error(rmq_two_sample_test(degrees(1:5), x), message)
  expect_error(rmq_goodness_of_fit_test(x, rmq_von_mises(10, 2, "degrees")), message)
  expect_error(rmq_goodness_of_fit_test(x, function(n) degrees(seq_len(n) %% 360)), message)
  expect_s3_class(rmq_independence_test(x, degrees(1:5), n_resamples = 9), "htest")
})

test_that("a compass and a clock run clockwise from the top", {
  a <- 1:6 * 5
  math <- circular::circular(a, units = "degrees")
  compass <- rmq_compass(a)
  angle <- function(...) unname(rmq_two_sample_test(..., against = "location")$estimate)
  expect_equal(abs(c(angle(math, compass), angle(compass, math))), c(55, 55))
  expect_equal(angle(bearings(a), compass), 0)
  north <- function(y) rmq_center_test(y, rmq_compass("N"), rng = 1)$p.value
  expect_equal(north(bearings(a - 15)), north(rmq_compass(a - 15)))
  same <- circular::circular(90 - a, units = "degrees")
  for (fit in list(rmq_quantiles(compass), rmq_quantiles(bearings(a)))) {
    for (new in list(compass, bearings(a), same)) {
      expect_equal(predict(fit, new), predict(fit), tolerance = 1e-6)
    }
  }
  fit <- rmq_quantile_regression(degrees(a), compass, bandwidth = 0.2)
  expect_equal(rmq_median(fit, same), rmq_median(fit, compass))
  expect_identical(c(compass[1], rmq_circle(same))$coordinates, c(5, a))
  expect_true(all(rmq_circle(same) %in% compass))
  expect_identical(nrow(merge(data.frame(y = compass), data.frame(y = rmq_circle(same)))), 6L)
  clock <- circular::circular(1:6, units = "hours", template = "clock24")
  expect_equal(rmq_transport(clock, rmq_time_of_day(1:6))$cost, 0)
})

test_that("tables may hold circular columns, each with its own units", {
  hour <- circular::circular(c(6, NA), units = "hours")
  table <- data.frame(wind = bearings(90, 180), hour)
  y <- rmq_torus(table)
  expect_identical(y$names, c("wind", "hour"))
  expect_equal(y$vectors, rbind(c(1, 0, 0, 1), c(0, -1, NA, NA)))
  table$hour <- c(90, NA)
  expect_equal(rmq_torus(table, "degrees")$vectors, y$vectors)
  expect_error(rmq_torus(table), "need units")
  expect_identical(rmq_circle(bearings(10, 30), resolution = 10)$resolution, 10)
  inc <- circular::circular(-pi / 4, modulo = "2pi")
  expect_equal(rmq_decinc(bearings(20), inc)$coordinates, cbind(dec = 20, inc = -45))
})

test_that("contradictions are refused", {
  expect_error(rmq_circle(bearings(10), units = "radians"), "contradicts.*degrees")
  expect_identical(rmq_circle(bearings(10), units = "degrees"), rmq_circle(bearings(10)))
  expect_error(rmq_planes(circular::circular(1, modulo = "pi"), 20), "loses the side")
  expect_error(rmq_latlon(bearings(10), 20), "lat has a zero and rotation")
})
