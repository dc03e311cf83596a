test_that("bearings come as letters, factors, degrees or circular objects", {
  words <- c("N", " nne", NA, "South-West")
  for (wind in list(words, factor(words), c(0, 22.5, NA, 225), bearings(0, 22.5, NA, 225))) {
    expect_identical(rmq_compass(wind)$coordinates, c(0, 22.5, NA, 225))
  }
  expect_match(format(rmq_compass(words))[2], "22.5. \\(NNE\\)")
  expect_error(rmq_compass(c("N", "calm")), "row 2, such as 'calm'", class = "rmq_row_error")
  expect_error(rmq_circle(words, "degrees"), "use rmq_compass()", fixed = TRUE)
})

test_that("times and dates count by their local clock", {
  when <- as.POSIXct(c("2024-01-15 06:30", "2024-07-15 23:15", NA), tz = "America/New_York")
  spans <- as.difftime(c(390, 1395, NA), units = "mins")
  for (times in list(when, as.POSIXlt(when), spans, c("6:30", "11:15 pm", NA))) {
    expect_equal(rmq_time_of_day(times)$coordinates, c(6.5, 23.25, NA))
  }
  expect_identical(format(rmq_time_of_day(when)), c("06:30", "23:15", NA))
  expect_identical(format(rmq_time_of_year(when)), c("15 Jan", "15 Jul", NA))
  days <- as.Date(c("2023-03-01", "2024-03-01", "2024-02-29"))
  expect_identical(rmq_time_of_year(days)$coordinates, c(59.5, 59.5, 59))
  expect_error(rmq_time_of_day(days), "no time of day")
  expect_error(rmq_circle(days, 365), "rmq_time_of_year()", fixed = TRUE)
})

test_that("circular's templates come back", {
  for (template in c("clock24", "clock12")) {
    x <- circular::circular(c(23, 1, 2), units = "hours", template = template)
    expect_identical(circular::circularp(median(rmq_circle(x))$coordinates), circular::circularp(x))
  }
})

test_that("values that carry units are converted or refused", {
  radians <- units::set_units(c(1, 2) * pi / 6, "rad")
  expect_equal(rmq_latlon(radians, radians)$coordinates, cbind(lat = c(30, 60), lon = c(30, 60)))
  expect_equal(rmq_circle(radians)$coordinates, c(1, 2) * pi / 6)
  table <- data.frame(a = radians, b = units::set_units(c(10, 20), "degree"))
  expect_equal(rmq_torus(table, "degrees")$coordinates, cbind(a = c(30, 60), b = c(10, 20)))
  metres <- units::set_units(1:2, "m")
  expect_error(rmq_circle(metres, "degrees"), "is in m, which is no unit of angle")
  expect_error(rmq_real(metres), "carries the unit m")
  expect_error(rmq_independence_test(degrees(1, 2), table), "carries the unit rad")
})

test_that("users' own words stay as they are in messages and summaries", {
  for (name in c("sea level(m)", "True x=(1, 2) None", "VonMises {x}")) {
    table <- stats::setNames(data.frame(1:9, c(-999, 1:8)), c("a", name))
    expect_error(rmq_torus(table, "degrees"), name, fixed = TRUE)
    table[[2]] <- 1:9
    y <- rmq_torus(table, "degrees")
    expect_match(summary(rmq_quantiles(y)), name, fixed = TRUE)
    expect_match(summary(rmq_k_sample_test(y, rep(c(name, "b"), 4:5))), name, fixed = TRUE)
    expect_error(rmq_quantiles(y, regions = name), name, fixed = TRUE)
    fit <- rmq_quantile_regression(y, table[2], bandwidth = 1)
    expect_output(print(fit), name, fixed = TRUE)
  }
})

test_that("a time's type says what its midnight is", {
  midnights <- as.POSIXct(c("2024-03-14", "2024-03-15"), tz = "UTC")
  expect_identical(rmq_time_of_day(midnights)$coordinates, c(0, 0))
  expect_identical(rmq_time_of_year(midnights)$coordinates, c(72, 73))
  expect_identical(rmq_time_of_year(as.Date(midnights))$coordinates, c(72.5, 73.5))
})

test_that("different dials do not join", {
  expect_error(c(rmq_time_of_day(6), rmq_time_of_year("2024-07-01")), "times of year.*of day")
  expect_error(c(rmq_compass("N"), rmq_time_of_day(6)), "times of day.*bearings")
  expect_error(c(rmq_latlon(10, 170), rmq_decinc(10, 20)), "do not join")
  expect_identical(c(rmq_time_of_day(6), degrees(180))$coordinates, c(6, 12))
})
