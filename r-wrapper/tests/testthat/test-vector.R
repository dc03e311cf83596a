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

test_that("joined points take the first's coordinates, and have their step read anew", {
  y <- c(degrees(350, 10), rmq_circle(c(-1, 1) * pi / 6, "radians"), rmq_circle(6, "hours"))
  expect_identical(y$coordinates, c(350, 10, 330, 30, 90))
  coarse <- degrees(rep(1:9 * 10, 2))
  coarse[1:2] <- degrees(13, 24)
  expect_identical(coarse$resolution, 1)
  expect_identical(coarse$coordinates[1:3], c(13, 24, 30))
  expect_error(c(y, samples$sphere), "another space")
  expect_error(c(y, samples$circular), "own zero or rotation")
  expect_error(y[1] <- 10, class = "vctrs_error_incompatible_type")
  table <- data.frame(phi = 1, psi = 2)
  expect_error(c(rmq_torus(table, "degrees"), rmq_torus(rev(table), "degrees")), "same order")
})

test_that("arithmetic that would ignore the wrapping is refused", {
  y <- samples$circle
  for (f in list(sd, IQR, mad, range, sum, diff, sqrt, function(y) y + 1, function(y) y < y)) {
    expect_error(f(y), "no arithmetic")
  }
  expect_identical(as.double(y), y$coordinates)
})

test_that("what strips the class gets no linear answer", {
  y <- samples$circle
  x <- c(1, 5, 2, 4, 3, 7)
  for (points in samples) {
    expect_false(any(is.finite(suppressWarnings(var(points)))))
    expect_gt(Mod(mean(unlist(split(points, g)))), 1e300)
    expect_error(cor(points, x), "numeric")
    expect_error(dist(points), "no arithmetic")
    expect_error(scale(points), "no arithmetic")
    expect_identical(is.finite(c(points[1], NA)), c(TRUE, FALSE))
  }
  expect_gt(abs(suppressWarnings(var(data.frame(y, x)))[1, 2]), 1e300)
  expect_error(lm(x ~ y), "not currently allowed")
  expect_warning(expect_true(is.na(mean(sapply(split(y, g), mean)))), "not numeric")
  expect_true(complete.cases(data.frame(y, x)[1, ]))
  expect_equal(dist(as.matrix(y)), dist(y$coordinates), ignore_attr = TRUE)
})

test_that("what converts points on the way gets no linear answer either, but may plot them", {
  y <- rmq_circle(c(350, 5, 20, 10), "degrees")
  table <- data.frame(y, x = 1:4)
  linear <- expression(
    approx(1:4, y), approx(y, 1:4), spline(1:4, y), lowess(1:4, y), smooth.spline(1:4, y),
    ecdf(y), findInterval(y, 1:3), data.matrix(table)
  )
  for (call in linear) {
    expect_error(eval(call), "no arithmetic")
  }
  expect_equal(sapply(table, as.numeric)[, "y"], c(350, 5, 20, 10))
  expect_gt(length(drawn(plot(1:4, y))), 0)
  expect_gt(length(drawn(plot(data.frame(x = 1:4, y, z = 4:1)))), 0)
})

test_that("all the ways to write a place are equal", {
  twins <- list(
    rmq_latlon(c(90, 90, 89.9999), c(0, 77, 77)),
    rmq_latlon(c(-90, -90, 90), c(180, -13, 180)),
    rmq_decinc(c(10, 190, 191), c(0, 0, 0), axial = TRUE),
    rmq_decinc(c(10, 190, 10), c(30, -30, -30), axial = TRUE),
    rmq_planes(c(20, 135, 20), c(0, 0, 1)),
    rmq_planes(c(20, 200, 200), c(90, 90, 89)),
    rmq_sphere(rbind(c(0.6, 0.8, 0), c(-0.6, -0.8, 0), c(0.6, -0.8, 0)), axial = TRUE),
    rmq_sphere(rbind(c(1, 0), c(-1, 0), c(0, 1)), axial = TRUE),
    rmq_rotations(rbind(c(0, 0.6, 0.8, 0), -c(0, 0.6, 0.8, 0), c(1, 0, 0, 0)), scalar_first = TRUE),
    rmq_rotations(cbind(c(10, 25, 25), 0, c(30, 15, 16)), euler = "ZXZ", units = "degrees"),
    rmq_product(rmq_latlon(c(90, 90, 90), c(5, 6, 6)), rmq_real(c(1, 1, 2)))
  )
  for (y in twins) {
    expect_identical(y == y[1], c(TRUE, TRUE, FALSE))
    expect_identical(match(y, y), c(1L, 1L, 3L))
    expect_identical(unique(y), y[-2])
    expect_identical(dplyr::count(data.frame(y), y, sort = TRUE)$n, 2:1)
  }
})

test_that("means, medians and quantiles are those of circular", {
  x <- circular::circular(c(350, 10, 20, 40, 30, 5, 300), units = "degrees")
  y <- degrees(as.double(x), NA)
  expect_true(is.na(mean(y)) && is.na(median(y)))
  expect_equal(as.double(mean(y, na.rm = TRUE)), as.double(mean(x)))
  expect_equal(as.double(median(y, na.rm = TRUE)), as.double(median(x)))
  expect_equal(as.double(median(y[1:2])), 0)
  expect_error(quantile(y), "missing values in row 8")
  theirs <- as.double(quantile(x, c(0.1, 0.25, 0.5, 0.75))) %% 360
  expect_equal(as.double(quantile(y, c(0.1, 0.25, 0.5, 0.75), na.rm = TRUE)), theirs)
  expect_output(print(summary(y)), "Mean +Median +NA's.* 10 +1")
  expect_output(print(summary(data.frame(y))), "Median *:10")
  sphere <- draws("S1", 60)
  expect_identical(quantile(sphere, 0.5)[["50%"]], rmq_contour(rmq_quantiles(sphere, rng = 0), 0.5))
})

test_that("antipodes reverse the chosen rows", {
  y <- rmq_antipodes(rmq_decinc(c(10, 185), c(-80, 75)), c(FALSE, TRUE))
  expect_identical(y$coordinates, cbind(dec = c(10, 5), inc = c(-80, -75)))
  expect_identical(rmq_antipodes(degrees(10), TRUE)$coordinates, 190)
})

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

test_that("base R's summaries by group allow for the wrapping, or are refused", {
  y <- rmq_compass(c(340, 350, 0, 350, 10, 30))
  expect_equal(as.double(aggregate(y, list(g = g), mean)$x), c(350, 10))
  expect_equal(as.double(aggregate(y ~ g, data.frame(y, g), mean)$y), c(350, 10))
  for (each in list(by(y, g, mean), tapply(y, g, mean), sapply(split(y, g), mean))) {
    expect_equal(vapply(each, as.double, 0), c(a = 350, b = 10))
  }
  expect_error(aggregate(. ~ g, data.frame(y, g), mean), "name one response")
  expect_identical(cbind(y, data.frame(g))$y, y)
  expect_error(ifelse(g == "a", y, rev(y)), "if_else")
  expect_identical(dplyr::if_else(g == "a", y, rev(y)), y[c(1:3, 3:1)])
})

test_that("points outlast a filter in a session that has not loaded the package", {
  keep <- function(table) table[table$g == "a", ]
  filtered <- callr::r(keep, list(data.frame(g, samples)))
  expect_identical(as.list(filtered[-1]), lapply(samples, `[`, 1:3))
})

test_that("points are equal by their place, whatever the order and the units", {
  angles <- c(0, 90, 180, 350, withr::with_seed(1, runif(200, 0, 360)))
  forms <- list(
    degrees(angles), rmq_circle(angles * pi / 180, "radians"), degrees(angles - 360),
    rmq_circle(angles / 15, "hours")
  )
  compiled_match <- compiler::cmpfun(function(a, b) match(a, b))
  for (a in forms) {
    for (b in forms) {
      expect_true(all(a == b))
      expect_identical(match(a, rev(b)), rev(seq_along(angles)))
      expect_identical(compiled_match(a, b), seq_along(angles))
      tables <- list(data.frame(y = a, i = angles), data.frame(y = b, j = angles)[204:1, ])
      for (joined in list(do.call(merge, tables), do.call(dplyr::inner_join, c(tables, "y")))) {
        expect_identical(sort(joined$i[joined$i == joined$j]), sort(angles))
      }
    }
  }
  expect_false(rmq_circle(1, "radians") %in% degrees(1))
  expect_length(unique(rmq_real(c(1e-20, 2e-20))), 2)
})

test_that("points are not matched with plain numbers, which state no units", {
  y <- rmq_compass(c(10, 350, 90))
  expect_identical(as.integer(y), c(10L, 350L, 90L))
  expect_error(y %in% c(350, 10), "plain numbers")
  expect_error(match(350, y), "plain numbers")
  expect_error(merge(data.frame(y = y), data.frame(y = 10)), "plain numbers")
})

test_that("which.min and which.max find the ends of the order, however the points were made", {
  angles <- c(20, 350, NA, 5, 10, 200)
  circle <- rmq_circle(angles, "degrees")
  torus <- rmq_torus(cbind(angles, c(359, 1, 2, 3, 0, 7)), "degrees")
  for (y in list(circle, torus, circle[-2], torus[-4], c(torus[5:6], torus), circle[c(3, 1)])) {
    ends <- suppressWarnings(c(which.min(y), which.max(y)))
    first <- as.matrix(y)[, 1]
    expect_identical(ends, c(which.min(first), which.max(first)))
  }
})

test_that("set operations compare whole points", {
  y <- rmq_torus(cbind(c(20, 350, 5, 10), c(350, 20, 0, 3)), "degrees")
  expect_identical(intersect(y, y[c(4, 1)]), y[c(1, 4)])
  expect_identical(setdiff(y, y[c(4, 1)]), y[2:3])
  expect_identical(as.vector(y), y)
  expect_identical(as.vector(y[1], "numeric"), c(20, 350))
  expect_error(setdiff(y, 350), "plain numbers")
  expect_error(y["a"], "no names")
})
