test_that("NA of every type is missing, never a number", {
  for (angles in list(c(10, NA), c(10L, NA), c(10, NaN))) {
    expect_identical(rmq_circle(angles, "degrees")$coordinates, c(10, NA))
  }
  for (missing in list(NA, NA_integer_, NA_real_, NA_character_)) {
    expect_true(is.na(expect_silent(rmq_circle(missing, "degrees"))))
    table <- data.frame(a = c(1, 2), b = missing)
    expect_identical(is.na(rmq_torus(table, "hours")), c(TRUE, TRUE))
  }
})

test_that("NA of every type is missing, never a label", {
  y <- degrees(1:9 * 7)
  two <- c(NA, rep(1:2, 4))
  labels <- list(
    two, two + 0.5, replace(two, 1, NaN), two == 1, letters[two], factor(two), addNA(two),
    as.Date("2020-01-01") + two, c(" ", letters[two[-1]])
  )
  for (groups in labels) {
    error <- expect_error(rmq_k_sample_test(y, groups), "row 1", class = "rmq_row_error")
    expect_identical(error$rows, 1L)
    result <- rmq_k_sample_test(y, groups, n_resamples = 9, nan_policy = "omit")
    expect_identical(c(result$n, result$n_dropped), c(8L, 1L))
  }
  expect_identical(rmq_k_sample_test(y[-1], c("NA", "EU")[two[-1]], n_resamples = 9)$n, 8L)
})

test_that("doubles count as whole numbers, and a vector of length 1 as one row", {
  q <- rmq_quantiles(draws("S1", 21), n_rings = 4)
  expect_identical(c(q$n_rings, q$n_rays), c(4L, 5L))
  expect_error(rmq_quantiles(q$data, n_rings = 2.5), "whole number")
  expect_length(degrees(5), 1)
  expect_null(dim(predict(q, rmq_sphere(c(0, 0, 1)))))
  expect_identical(dim(rmq_torus(data.frame(a = 1, b = 2), "hours")$coordinates), 1:2)
  expect_length(degrees(numeric()), 0)
})

test_that("matrices, data frames and tibbles give the same points, and stay as they were", {
  table <- data.frame(phi = c(-60L, 370L, 55L), psi = c(140, -40, 45.5), row.names = letters[1:3])
  angles <- as.matrix(table)
  y <- rmq_torus(angles, "degrees")
  expect_identical(y$coordinates, cbind(phi = c(-60, 10, 55), psi = table$psi))
  expect_identical(angles, as.matrix(table))
  expect_identical(rmq_torus(table, "degrees"), y)
  expect_identical(rmq_torus(tibble::as_tibble(table), "degrees"), y)
  expect_identical(rmq_circle(table["psi"], "degrees"), rmq_factor(y, 2))
  expect_identical(rmq_circle(table$psi, "degrees"), rmq_factor(y, 2))
})

test_that("a Python integer above 2^31 keeps its value", {
  outbound <- reticulate::import("rmquantile.r._outbound", convert = FALSE)
  plain <- reticulate::import("rmquantile.r._parts", convert = FALSE)$plain
  for (code in c("2**40", "__import__('numpy').array([2**40])")) {
    parts <- plain(outbound$to_parts(reticulate::py_eval(code, convert = FALSE)))
    expect_identical(from_engine(reticulate::py_to_r(parts)), 2^40)
  }
})

test_that("changing a field in R does not reach the fit that the engine keeps", {
  q <- rmq_quantiles(draws("S1", 21))
  before <- predict(q)
  q$levels[] <- 0
  expect_identical(predict(q), before)
})

test_that("angles that are not numbers, or have no units, are refused by cause", {
  expect_error(rmq_circle(c("10", "2,5"), "degrees"), "text, such as '2,5', in row 2")
  expect_error(rmq_circle(factor(c(10, 20)), "degrees"), "is a factor.*as.character")
  expect_error(rmq_torus(data.frame(a = 1, b = factor(2)), "hours"), "b is a factor")
  expect_error(rmq_circle(c(TRUE, NA), "degrees"), "not logical")
  expect_error(rmq_circle(Sys.time(), "hours"), "dates or times")
  expect_error(rmq_circle(1i, "hours"), "complex")
  expect_error(rmq_circle(1:3), "need units")
  expect_error(rmq_quantiles(1:30), "no units.*rmq_circle\\(\\)")
})

test_that("points are indexed like a vector", {
  y <- rmq_latlon(c(10, 20, 30), c(1, 2, NA))
  expect_identical(as.data.frame(y[-1]), data.frame(lat = c(20, 30), lon = c(2, NA)))
  expect_identical(y[c(TRUE, FALSE, TRUE), ], y[c(1, 3)])
  expect_identical(is.na(y[c(NA, 1, 3)]), c(TRUE, FALSE, TRUE))
  expect_error(y[, 1], "rows only")
  expect_output(print(y), "3 points on S")
})
