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

three <- rmq_torus(outer(birds$bearing, 1:3) %% 360, "degrees")
by_loft <- ggplot2::aes(colour = loft)
red_blue <- ggplot2::scale_colour_manual(values = c(a = "#FF0000", b = "#0000FF"))

test_that("a complete theme keeps the shape of the panels", {
  withr::local_pdf(NULL)
  for (y in list(headings, three)) {
    expect_true(ggplot2::ggplotGrob(ggplot2::autoplot(y) + ggplot2::theme_bw())$respect)
  }
})

test_that("facets that would mix panels or repeat a pooled result are refused", {
  build <- function(x) {
    ggplot2::ggplot_build(ggplot2::autoplot(x, data = birds) + ggplot2::facet_wrap(~year))
  }
  expect_error(build(three), "panels of its own")
  expect_error(build(rmq_center(headings[rep(1:8, 4)])), "from all its rows")
})

test_that("positive data fill a log axis", {
  plot <- ggplot2::autoplot(rmq_product(headings, rmq_real(1:32)), view = "square")
  built <- ggplot2::ggplot_build(plot + ggplot2::scale_y_log10())
  expect_equal(10^built$layout$panel_params[[1]]$y.range, c(0.5, 35.72))
})

test_that("bands that dip below 0 can be drawn on a log axis, and layers take ggplot2's colour", {
  dose <- 1:200
  response <- withr::with_seed(1, rmq_real(rlnorm(200, log(dose), 1)))
  plot <- ggplot2::autoplot(rmq_quantile_regression(response, dose), 0.999, fill = TRUE)
  expect_no_warning(built <- ggplot2::ggplot_build(plot + ggplot2::scale_y_log10()))
  expect_false(any(is.infinite(unlist(lapply(built$data, `[[`, "y")))))
  added <- ggplot2::autoplot(headings[1:3]) + ggplot2::autolayer(headings[4], colour = "red")
  expect_true(any(startsWith(symbols_in(added)$fill, "#FF0000")))
})

test_that("a comparison's centres follow a mapped colour, which must not vary in a sample", {
  test <- rmq_k_sample_test(headings, birds$loft, n_resamples = 19)
  shown <- symbols_in(ggplot2::autoplot(test, mapping = by_loft, data = birds) + red_blue)
  centres <- shown[startsWith(shown$edge, "#222222"), ]
  expect_equal(substr(centres$fill[order(centres$angle)], 1, 7), c("#0000FF", "#FF0000"))
  expect_error(ggplot2::autoplot(test, mapping = ggplot2::aes(colour = year), data = birds), "vari")
})

test_that("the colours of groups are matched by name, and those of rows are not", {
  named <- c(b = "red", a = "blue")
  in_order <- drawn(plot(headings, birds$loft, colors = c("blue", "red")))
  expect_equal(drawn(plot(headings, birds$loft, colors = named)), in_order)
  plot <- ggplot2::autoplot(headings, groups = birds$loft, colors = c("blue", "red"))
  expect_match(symbols_in(plot + ggplot2::facet_wrap(~.group), 2)$fill, "^#FF0000")
  each <- named[birds$loft]
  expect_equal(drawn(plot(headings, col = each)), drawn(plot(headings, col = unname(each))))
})

test_that("rows without a label stay, also in a facet of their own", {
  birds$loft[1:3] <- c(NA, "", NA)
  plot <- ggplot2::autoplot(headings, by_loft, birds, confidence = 0.95)
  expect_equal(nrow(symbols_in(plot)), 32 + 2)
  expect_equal(nrow(symbols_in(plot + ggplot2::facet_wrap(~ is.na(loft)), 2)), 2)
  expect_equal(nrow(symbols_in(ggplot2::autoplot(headings, groups = birds$loft))), 32 + 2)
})

test_that("the rarer colour of tied rows lies on top", {
  y <- rmq_torus(matrix(60, 20, 2), "degrees")
  table <- data.frame(loft = rep(c("a", "b"), c(4, 16)))
  shown <- symbols_in(ggplot2::autoplot(y, by_loft, table) + red_blue)
  expect_equal(substr(shown$fill, 1, 7), rep(c("#0000FF", "#FF0000"), c(16, 4)))
})

test_that("added points take a mapping, and their table chooses their facet", {
  plot <- ggplot2::autoplot(headings, data = birds) + ggplot2::facet_wrap(~loft) + red_blue +
    ggplot2::autolayer(degrees(c(45, 135)), mapping = by_loft, data = birds[c(32, 1), ])
  shown <- symbols_in(plot, 1)
  expect_equal(nrow(shown), 17)
  expect_equal(shown$angle[startsWith(shown$fill, "#FF0000")], 45)
})

test_that("a mapping may be added afterwards, or be a constant", {
  expect_equal(
    symbols_in(ggplot2::autoplot(headings, data = birds) + by_loft),
    symbols_in(ggplot2::autoplot(headings, by_loft, birds)),
    ignore_attr = TRUE
  )
  plot <- ggplot2::autoplot(headings[1:8], ggplot2::aes(colour = "all"), confidence = 0.95)
  expect_equal(nrow(symbols_in(plot)), 9)
})

test_that("base graphics take pch, cex and xlab", {
  operations <- drawn(plot(headings, pch = 3, cex = 2, xlab = "home"))
  dots <- Filter(function(o) identical(o[[1]]$name, "C_plotXY") && o[[3]] == "p", operations)[[1]]
  expect_equal(c(dots[[4]], dots[[8]]), c(3, 2 * 4.5 / 5.4))
  expect_contains(unlist(lapply(operations, Filter, f = is_text)), "home")
})

test_that("a formula's plot takes the user's titles, and not its terms", {
  y <- rmq_torus(data.frame(phi = birds$bearing, psi = rev(birds$bearing)), "degrees")
  texts <- function(code) unlist(lapply(drawn(code), Filter, f = is_text))
  expect_contains(texts(plot(y ~ loft, birds, xlab = "loft", ylab = "up")), c("loft", "up"))
  expect_equal(drawn(plot(y ~ loft, birds)), drawn(plot(y, birds$loft)))
  expect_equal(drawn(plot(y ~ 1)), drawn(plot(y)))
})

tied <- rmq_torus(cbind(rep(c(60, 80, 90, 75), 8), rep(c(60, 70, 50, 40), 8)), "degrees")
lofts <- data.frame(loft = rep(c("a", "b"), c(8, 24)), year = 1:32)

test_that("a result's tied rows show each mapped colour by its share of a dot's area", {
  plot <- ggplot2::autoplot(rmq_quantiles(tied), mapping = by_loft, data = lofts) + red_blue
  dots <- Filter(function(layer) nrow(layer) == 32, ggplot2::ggplot_build(plot)$data)[[1]]
  expect_equal(dots$colour, rep(c("#0000FF", "#FF0000"), c(24, 8)))
  expect_equal((dots$size / dots$size[1])^2, rep(c(1, 1 / 4), c(24, 8)))
})

test_that("a mapping added to a result's plot is as one given at once", {
  built <- function(plot) {
    extra <- ggplot2::geom_text(label = "x")
    plot <- ggplot2::ggplot_build(suppressMessages(plot + extra + ggplot2::labs(title = "mine")))
    list(plot$data, unlist(plot$plot$labels[c("title", "colour")]))
  }
  test <- rmq_k_sample_test(tied, lofts$loft, n_resamples = 19)
  for (result in list(rmq_quantiles(tied), rmq_center(tied), test)) {
    at_once <- ggplot2::autoplot(result, mapping = by_loft, data = lofts)
    later <- ggplot2::autoplot(result, data = lofts)
    expect_equal(built(later + by_loft), built(at_once))
    expect_equal(built(suppressMessages(later + red_blue) + by_loft), built(at_once + red_blue))
  }
})

test_that("a large matrix keeps a rare colour, and each row's own, from a variable in no table", {
  withr::local_seed(1)
  angles <- matrix(rnorm(3 * 30000, 180, 10), ncol = 3)
  rare <- seq_len(30000) %in% 101:120
  plot <- ggplot2::autoplot(rmq_torus(angles, "degrees"), ggplot2::aes(colour = rare))
  dots <- Filter(function(layer) nrow(layer) > 1000, ggplot2::ggplot_build(plot)$data)
  expect_length(dots, 1)
  first <- dots[[1]][dots[[1]]$PANEL == 1, ]
  expect_lt(nrow(first), 25000)
  flagged <- first[first$colour == names(which.min(table(first$colour))), ]
  expect_equal(sort(flagged$x), sort(angles[rare, 1]))
})
