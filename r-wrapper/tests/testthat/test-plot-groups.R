birds <- data.frame(
  bearing = rep(c(10, 20, 20, 30, 40, 20, 30, 10), 4) + rep(c(0, 90, 180, 270), each = 8),
  loft = rep(c("b", "a"), each = 16),
  year = rep(1:2, each = 8)
)
headings <- rmq_circle(birds$bearing, "degrees")

# The symbols that the layers of a ggplot draw in one facet, as a table.
symbols_in <- function(plot, facet = 1) {
  withr::local_pdf(NULL)
  leaves <- function(grob) {
    if (inherits(grob, "gTree")) unlist(lapply(grob$children, leaves), FALSE) else list(grob)
  }
  grobs <- lapply(seq_along(plot$layers), function(k) leaves(ggplot2::layer_grob(plot, k)[[facet]]))
  points <- Filter(function(grob) inherits(grob, "points"), unlist(grobs, FALSE))
  do.call(rbind, lapply(points, function(grob) {
    angle <- atan2(as.numeric(grob$y) - 0.5, (as.numeric(grob$x) - 0.5) * 1.62 / 1.5)
    data.frame(angle = (angle * 180 / pi) %% 360, fill = grob$gp$fill, edge = grob$gp$col)
  }))
}

test_that("each row can have its own colour, with its opacity", {
  colours <- function(col) {
    operations <- drawn(plot(headings, col = col))
    dots <- Filter(function(o) identical(o[[1]]$name, "C_plotXY") && o[[3]] == "p", operations)
    unname(grDevices::col2rgb(dots[[1]][[6]], alpha = TRUE))
  }
  ramp <- grDevices::hcl.colors(32, alpha = 0.4)
  expect_equal(colours(ramp), unname(grDevices::col2rgb(ramp, alpha = TRUE)))
  expect_equal(colours(factor(birds$loft))[1:3, ], unname(grDevices::col2rgb(rep(2:1, each = 16))))
  expect_equal(colours(grDevices::rgb(1, 0, 0, 0.2))[, 1], c(255, 0, 0, 51))
  expect_error(plot(headings, col = birds$loft), "pass it as groups")
})

test_that("groups are drawn with a legend, together or in panels", {
  for (kind in c("overlay", "panels")) {
    operations <- drawn(plot(headings ~ paste("loft", loft), birds, kind = kind))
    expect_equal(operations, drawn(plot(headings, paste("loft", birds$loft), kind = kind)))
    texts <- unlist(lapply(operations, Filter, f = is_text))
    expect_contains(texts, c("loft a", "loft b", "95% confidence"))
  }
})

test_that("each facet has the centres of its own rows, in the colours of the user's scale", {
  plot <- ggplot2::autoplot(headings, ggplot2::aes(colour = loft), birds, confidence = 0.95) +
    ggplot2::scale_colour_manual(values = c(a = "#FF0000", b = "#0000FF")) +
    ggplot2::facet_wrap(~year)
  shown <- symbols_in(plot, 2)
  rimmed <- startsWith(shown$edge, "#222222")
  centres <- shown[rimmed, ]
  expect_equal(centres$angle, c(292.5, 112.5), tolerance = 0.01)
  expect_equal(substr(centres$fill, 1, 7), c("#FF0000", "#0000FF"))
  expect_equal(sort(shown$angle[!rimmed]), sort(birds$bearing[birds$year == 2]))
})

test_that("scales reach the levels of regions and the groups of a comparison", {
  pick <- ggplot2::scale_colour_manual(values = c("#FF0000", "#0000FF"))
  used <- function(plot) {
    layers <- ggplot2::ggplot_build(suppressMessages(plot + pick))$data
    lapply(layers, function(layer) if (!is.null(layer$x)) unique(layer$colour))
  }
  q <- rmq_quantiles(headings)
  curves <- unlist(used(ggplot2::autoplot(q, c(0.5, 0.9), data = FALSE)))
  expect_equal(intersect(curves, c("#0000FF", "#FF0000")), c("#FF0000", "#0000FF"))
  compared <- ggplot2::autoplot(rmq_k_sample_test(headings, birds$loft, n_resamples = 19))
  expect_contains(unlist(used(compared)), c("#FF0000", "#0000FF"))
  expect_equal(nrow(symbols_in(compared + ggplot2::facet_wrap(~.group), 1)), 17)
})

test_that("added layers see the user's columns, and other points land in the same view", {
  y <- rmq_latlon(c(50, NA, 60, 55), c(0, 0, 10, 30))
  plot <- ggplot2::autoplot(y, data = data.frame(site = letters[1:4])) +
    ggplot2::geom_text(ggplot2::aes(label = site)) +
    ggplot2::autolayer(y[3], color = "red")
  layers <- utils::tail(ggplot2::ggplot_build(plot)$data, 2)
  expect_equal(layers[[1]]$label, c("a", "c", "d"))
  expect_equal(unlist(layers[[2]][c("x", "y")]), unlist(layers[[1]][2, c("x", "y")]))
  expect_error(ggplot2::autoplot(y, data = birds), "32 rows, and there are 4")
  expect_error(ggplot2::ggplot() + ggplot2::autolayer(y), "nothing to add to")
})
