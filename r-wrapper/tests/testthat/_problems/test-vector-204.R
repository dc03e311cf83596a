# Extracted from test-vector.R:204

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "rmquantile", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
turns <- function(angles) {
  turn <- function(a) rbind(c(cos(a), -sin(a), 0), c(sin(a), cos(a), 0), c(0, 0, 1))
  rmq_rotations(aperm(vapply(angles, turn, diag(3)), c(3, 1, 2)))
}
samples <- list(
  circle = degrees(350, 10, 20, 40, 30, 5),
  circular = rmq_circle(bearings(350, 10, 20, 40, 30, 5)),
  clock = rmq_time_of_day(c(23, 1, 2, 0.5, 3, 22)),
  sphere = rmq_latlon(c(10, 20, 30, 15, 25, 35), c(1, 2, 3, 9, 8, 7)),
  rotations = turns(1:6 / 10)
)
g <- rep(c("a", "b"), each = 3)
for (name in names(samples)) {
  y <- samples[[name]]
  m <- as.matrix(y)

  test_that(paste("points behave as the vector of their rows:", name), {
    same <- function(points, rows) expect_identical(as.matrix(points), m[rows, , drop = FALSE])
    same(c(y[4:6], y[1], NA), c(4:6, 1, NA))
    same(rep(y[1:2], 2:3), rep(1:2, 2:3))
    same(rev(y), 6:1)
    same(y[[2]], 2)
    same(split(y, g)$b, 4:6)
    same(unsplit(split(y, g), g), 1:6)
    same(unique(y[c(1, 1, 2, 1)]), 1:2)
    same(do.call(c, lapply(y, identity)), 1:6)
    z <- y
    z[3] <- NA
    z[1] <- y[2]
    z[[8]] <- y[6]
    same(z, c(2, 2, NA, 4:6, NA, 6))
    same(na.omit(z), c(2, 2, 4:6, 6))
    expect_identical(z[1:3] == y[2], c(TRUE, TRUE, NA))
    expect_identical(match(y[5:4], y), 5:4)
    expect_identical(c(table(y[c(1, 2, 1)]), use.names = FALSE)[order(order(y[1:2]))], 2:1)
    expect_identical(z[4]$vectors, y$vectors[4, , drop = FALSE])
  })

  test_that(paste("points are columns of data frames and tibbles:", name), {
    table <- data.frame(g, y = replace(y, 2, NA))
    expect_named(table, c("g", "y"))
    expect_identical(na.omit(table)$y, y[-2])
    expect_identical(complete.cases(table), 1:6 != 2)
    expect_identical(rbind(table[3, ], table[4:5, ])$y, y[3:5])
    expect_identical(rbind(table[4:5, ], table[3, ])$y, y[c(4, 5, 3)])
    expect_output(print(table), format(y[1]), fixed = TRUE)
    expect_output(print(tibble::as_tibble(table)), format(y[1]), fixed = TRUE)
    written <- utils::read.csv(text = capture.output(utils::write.csv(table)))
    expect_equal(scan(text = as.character(written$y[3]), quiet = TRUE), unname(m[3, ]))
    expect_output(str(table), "points on")
    means <- dplyr::summarise(dplyr::group_by(dplyr::filter(table, !is.na(y)), g), m = mean(y))
    expect_identical(means$m, c(mean(y[c(1, 3)]), mean(y[4:6])))
    expect_identical(dplyr::count(dplyr::bind_rows(table, table[1, ]), y, sort = TRUE)$y[1], y[1])
    each <- tapply(y, g, mean)
    expect_equal(as.double(each[["b"]]), as.double(mean(y[4:6])))
    expect_named(each, c("a", "b"))
  })
}
for (file in c("kept-0.1.0.rds", "kept-format-2.rds")) {
  test_that(paste("points that saveRDS() kept as lists of fields still work:", file), {
    kept <- readRDS(test_path(file))
    for (y in Filter(function(x) inherits(x, "rmq_points"), kept)) {
      fields <- unclass(y)
      expect_identical(y$coordinates, fields$coordinates)
      expect_equal(y$vectors, fields$vectors)
      expect_identical(y[1:2]$resolution, fields$resolution)
      expect_identical(as.matrix(c(y, y[1])), as.matrix(y)[c(seq_along(y), 1), , drop = FALSE])
      expect_identical(nrow(tibble::tibble(y)), nrow(fields$vectors))
      expect_output(print(y), "points on")
    }
    expect_identical(c(kept$wind[1], degrees(12))$coordinates, c(350, 12))
    expect_identical(rmq_pdf(kept$model, kept$wind), kept$density)
    expect_identical(as.data.frame(kept$quantiles)$rank, kept$quantiles$ranks)
    at_noon <- rmq_median(kept$regression, data.frame(hour = 12))
    # A trend is fitted again from the saved tuning. Format 1 has none, and keeps every digit.
    tolerance <- if (file == "kept-0.1.0.rds") testthat_tolerance() else 1e-4
    expect_equal(at_noon$coordinates, kept$local$median$coordinates, tolerance = tolerance)
    expect_length(predict(kept$local, kept$wind), 8)
    for (result in kept[c("test", "fit")]) {
      expect_output(print(summary(result)), paste0("p-value +", result$p.value, " "))
      expect_identical(tidy(result)$p.value, result$p.value)
    }
  })
}

# test -------------------------------------------------------------------------
keep <- function(table) table[table$g == "a", ]
filtered <- callr::r(keep, list(data.frame(g, samples)))
expect_identical(as.list(filtered[-1]), lapply(samples, `[`, 1:3))
