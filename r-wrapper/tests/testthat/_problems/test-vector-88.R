# Extracted from test-vector.R:88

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

# test -------------------------------------------------------------------------
y <- samples$circle
x <- c(1, 5, 2, 4, 3, 7)
for (points in samples) {
    expect_true(all(is.nan(suppressWarnings(var(points)))))
    expect_false(is.finite(mean(unlist(split(points, g)))))
    expect_error(cor(points, x), "numeric")
    expect_error(dist(points), "no arithmetic")
    expect_error(scale(points), "no arithmetic")
    expect_identical(is.finite(c(points[1], NA)), c(TRUE, FALSE))
  }
