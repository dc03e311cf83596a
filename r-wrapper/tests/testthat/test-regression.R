table <- withr::with_seed(1, data.frame(hour = stats::runif(120, 0, 24), speed = stats::rexp(120)))
table$wind <- withr::with_seed(2, 15 * table$hour + stats::rnorm(120, sd = 10))
table$speed[3] <- NA

regress <- function(...) {
  rmq_quantile_regression(..., weights = "knn", k = 20, nan_policy = "omit")
}

test_that("a formula, a list and a data frame of circular columns give one fit", {
  fit <- regress(rmq_circle(wind, "degrees") ~ rmq_circle(hour, "hours") + speed, data = table)
  y <- rmq_circle(table$wind, "degrees")
  x <- list(rmq_circle(table$hour, "hours"), table$speed)
  levels <- rmq_level(regress(y, x), y[1:5], lapply(x, `[`, 1:5), nan_policy = "omit")
  expect_identical(is.na(levels), 1:5 == 3)
  expect_identical(predict(fit, table[1:5, 3:1]), levels)
  expect_identical(rmq_contains(fit, table[1:5, ], level = 0.5, nan_policy = "omit"), levels <= 0.5)
  numeric <- regress(y, table[c("hour", "speed")])
  expect_identical(rmq_median(numeric, c(speed = 1, hour = 3)), rmq_median(numeric, c(3, 1)))
  expect_named(fit$x, c("hour", "speed"))

  table$hour <- circular::circular(table$hour, units = "hours")
  by_columns <- regress(y, table[c("hour", "speed")])
  expect_identical(predict(by_columns, y[1:5], table[1:5, 3:1]), levels)
})

test_that("a fit describes itself, and tabulates its rows with their levels", {
  fit <- regress(rmq_circle(wind, "degrees") ~ hour, table[1:30, ])
  expect_output(print(fit), "^Quantile regression of 30 points")
  expect_output(print(summary(fit)), "20 nearest")
  expect_equal(tidy(fit), data.frame(wind = fit$y$coordinates, table[1:30, "hour", drop = FALSE],
                                     level = predict(fit, table[1:30, ])))
})

test_that("new data go through the formula with the constants of the fit", {
  plain <- regress(rmq_circle(wind, "degrees") ~ hour, table)
  scaled <- regress(rmq_circle(wind, "degrees") ~ scale(hour), table)
  new <- data.frame(hour = c(6, 7))
  expect_equal(rmq_median(scaled, new), rmq_median(plain, new))
  expect_equal(rmq_median(plain, new)$coordinates, c(90, 105), tolerance = 0.2)
  calibrated <- rmq_calibrate(scaled, table[1:9, ])
  expect_identical(calibrated$n_held_out, 9L)
  expect_equal(rmq_at(calibrated, new[1, , drop = FALSE])$median, rmq_at(plain, 6)$median)
  hour <- 1:2
  expect_error(rmq_median(plain, data.frame(hours = hour)), "lack the column hour")
})

test_that("factors, text, logicals, dates and durations are covariates", {
  rows <- data.frame(
    site = factor(c("z", "a")), day = as.Date("2020-01-01") + 0:79, bird = letters[1:8]
  )
  rows$angle <- 20 + 0:79 + 50 * (rows$site == "a") + 3 * sin((1:80)^2)
  new <- data.frame(site = c("a", "z"), day = as.Date("2020-02-10"))
  fit <- rmq_quantile_regression(rmq_circle(angle, "degrees") ~ site + day, rows, clusters = bird)
  expect_true(fit$trend)
  expect_equal(rmq_median(fit, new)$coordinates, c(110, 60), tolerance = 0.02)
  expect_identical(fit$x$site, rows$site)
  expect_equal(predict(fit), predict(fit, rows))
  expect_error(rmq_median(fit, transform(new, site = "q")), "'site'.*'q' in rows 1, 2")
  weeks <- function(day) difftime(day, as.Date("2020-01-01"), units = "weeks")
  other <- rmq_quantile_regression(rmq_circle(angle, "degrees") ~ I(site == "a") + weeks(day), rows)
  expect_equal(rmq_median(other, new)$coordinates, c(110, 60), tolerance = 0.02)
  expect_error(rmq_quantile_regression(fit$y, as.character(rows$day)), "one row for each value")
})

test_that("an R function gives the weights, for numbers, tables and text", {
  y <- rmq_circle(table$wind, "degrees")
  early <- table$hour < 12
  weights <- function(...) rmq_at(rmq_quantile_regression(y, ...), x0)$data$coordinates
  x0 <- 0
  expect_identical(weights(table$hour, function(x0, x) x - x0 < 12), y$coordinates[early])
  x0 <- "am"
  expect_identical(weights(ifelse(early, "am", "pm"), function(a, b) a == b), y$coordinates[early])
  near <- function(x0, x) exp(-(x$hour - x0$hour)^2)
  fit <- rmq_quantile_regression(y ~ hour + wind, table, near)
  medians <- rmq_median(fit, data.frame(hour = 6:7, wind = 0))
  expect_equal(medians$coordinates, c(90, 105), tolerance = 0.2)
  expect_error(rmq_save(fit, tempfile()), "saveRDS")
})

test_that("covariates far from the data, and clashing conventions are refused", {
  y <- rmq_circle(table$wind, "degrees")
  fit <- regress(y, table$hour)
  error <- expect_error(rmq_median(fit, c(5, 500)), "no data near x in row 2")
  expect_identical(error$rows, 2L)
  expect_null(rmq_sweep(fit, c(5, 500), far = "omit")[[2]])
  expect_error(rmq_at(regress(y, bearings(table$wind)), degrees(10)), "own zero or rotation")
})
