# Return the coordinates of every set of points ("p") or lines ("l").
coordinates_of <- function(operations, type) {
  xy <- Filter(function(o) identical(o[[1]]$name, "C_plotXY") && o[[3]] == type, operations)
  lapply(xy, function(o) cbind(o[[2]]$x, o[[2]]$y))
}

test_that("both kinds of plot show the data, and a line on which the level is as stated", {
  q <- rmq_quantiles(draws("T2", 100))
  operations <- drawn(plot(q, 0.5, median = FALSE, legend = FALSE))
  layers <- ggplot2::ggplot_build(ggplot2::autoplot(q, 0.5, median = FALSE, legend = FALSE))$data
  shown <- lapply(layers[-(1:2)], function(layer) cbind(layer$x, layer$y))
  for (parts in list(c(coordinates_of(operations, "p"), coordinates_of(operations, "l")), shown)) {
    expect_length(parts, 2)
    expect_equal(parts[[1]], unname(q$data$coordinates))
    levels <- predict(q, rmq_torus(parts[[2]], "radians"))
    expect_equal(stats::median(levels, na.rm = TRUE), 0.5, tolerance = 0.02)
  }
})

test_that("every space and result is drawn, with its labels, and par() is left alone", {
  y <- draws("S3", 40)
  cases <- list(
    "NW" = list(rmq_quantiles(bearings(1:30 * 3)), fill = TRUE),
    "dec, inc" = list(rmq_quantiles(rmq_decinc(1:30 * 7, -10:19 * 2)), col = "red", fill = TRUE),
    "60.N" = list(y, view = "mollweide"),
    "Grid" = list(rmq_quantiles(draws("T3", 40)), panel = "both", signs = 4),
    "beyond" = list(rmq_quantiles(rmq_product(y, degrees(1:40)))),
    "dose" = list(rmq_quantile_regression(degrees(1:40), list(dose = 1:40), "knn", k = 9)),
    "x = 30" = list(rmq_quantile_regression(y, 1:40, "knn", k = 20), at = c(10, 30)),
    "depth" = list(rmq_quantile_regression(y, list(depth = 1:40), "knn", k = 20), levels = 0.5),
    "observed" = list(rmq_uniformity_test(y, n_resamples = 99)),
    "a_b" = list(rmq_k_sample_test(y, rep(c("a_b", "$c$"), 20), n_resamples = 99))
  )
  for (label in names(cases)) {
    operations <- drawn({
      before <- graphics::par("mar", "mfrow", "xpd", "cex")
      do.call(plot, cases[[label]])
      expect_identical(graphics::par("mar", "mfrow", "xpd", "cex"), before)
    })
    expect_match(toString(unlist(lapply(operations, Filter, f = is_text))), label)
    expect_gt(length(drawn(print(do.call(ggplot2::autoplot, cases[[label]])))), 1)
  }
})

test_that("points are added in the view of the latest plot, and only to that", {
  y <- rmq_latlon(c(50, 60, 55), c(0, 10, 30))
  shown <- coordinates_of(type = "p", drawn({
    plot(y)
    points(y[2], col = "red")
    plot(1:3)
    expect_error(points(y), "nothing to add to")
  }))
  expect_length(shown, 1)
  shown <- coordinates_of(drawn(points(plot(y)[2])), "p")
  expect_equal(shown[[2]][1, ], shown[[1]][2, ])
})

test_that("bad options are named", {
  q <- rmq_quantiles(draws("T2", 20))
  expect_error(plot(q, pchs = 3), "unused argument \\(pchs\\)")
  expect_error(plot(q, view = "ring"), "flat views")
  expect_error(plot(q, 90), "write 0.9")
})

test_that("a circle fills a figure of one column's width, with its legend below it", {
  withr::local_pdf(NULL, width = 3.5, height = 3.5)
  grDevices::dev.control("enable")
  plot(rmq_compass(1:30 * 3), groups = rep(c("a", "b"), 15))
  circle <- graphics::grconvertY(c(-1, 1), to = "inches")
  expect_gt(diff(circle), 1.6)
  operations <- lapply(grDevices::recordPlot()[[1]], function(operation) as.list(operation[[2]]))
  key <- Filter(function(o) "centre" %in% unlist(Filter(is.character, o)), operations)
  heights <- graphics::grconvertY(key[[length(key)]][[2]]$y, to = "inches")
  expect_true(all(heights > 0.05 & heights < circle[1] - 0.5))
})

test_that("the key of an error bar has two upright caps at the ends of its line", {
  operations <- drawn(plot(rmq_compass(1:30 * 3), confidence = 0.95))
  segments <- Filter(function(o) identical(o[[1]]$name, "C_segments"), operations)
  line <- segments[[1]]
  caps <- segments[[2]]
  expect_equal(caps[[2]], caps[[4]])
  expect_equal(sort(caps[[2]]), c(max(line[[2]]), max(line[[4]])))
})
