# Panels and the legend are laid out in inches within one plot region, so par() stays as it is.
draw_base <- function(x, options, main, add, call) {
  device <- grDevices::dev.cur()
  pars <- options[names(options) %in% c("pch", "cex", "xlab", "ylab")]
  options[names(pars)] <- NULL
  if (any(lengths(pars) > 1)) {
    refuse(call, "pch, cex, xlab and ylab take one value each. For several symbols, give groups.")
  }
  if (add) {
    latest <- session$latest_plot
    if (!identical(latest$place, list(device, if (device > 1) graphics::par("usr", "mfg")))) {
      refuse(call, "There is nothing to add to: first plot() points or regions, in one panel.")
    }
    draw_marks(with_pars(get_figure(x, options, call, under = latest$arguments), pars)$panels[[1]])
    return(invisible(x))
  }
  figure <- with_pars(get_figure(x, options, call), pars)
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  graphics::plot.new()
  boxes <- panel_boxes(figure)
  for (k in seq_along(boxes)) {
    draw_panel(figure$panels[[k]], boxes[[k]], figure)
  }
  draw_legend(figure, max(vapply(boxes, function(box) box$x[2], 0)) + graphics::par("csi") / 2)
  graphics::title(main)
  place <- if (length(boxes) == 1) list(grDevices::dev.cur(), graphics::par("usr", "mfg"))
  session$latest_plot <- list(place = place, arguments = figure$arguments)
  invisible(x)
}

# The rows and their entries in the legend take pch and cex. Centres have a rim, and stay.
with_pars <- function(figure, pars) {
  restyle <- function(mark) {
    if (mark$kind == "points" && !nzchar(mark$rim)) {
      mark$shape <- if (!mark$hollow) pars$pch
      mark$size <- prod(mark$size, pars$cex)
    }
    mark
  }
  if (is.character(pars$pch)) {
    pars$pch <- utf8ToInt(pars$pch)[1]
  }
  figure$key <- lapply(figure$key, restyle)
  figure$panels <- lapply(figure$panels, function(panel) {
    panel$marks <- lapply(panel$marks, restyle)
    panel$x$title <- c(pars$xlab, panel$x$title)[1]
    panel$y$title <- c(pars$ylab, panel$y$title)[1]
    panel
  })
  figure
}

legend_inches <- function(figure) {
  if (length(figure$key) == 0) {
    return(0)
  }
  labels <- as_plotmath(vapply(figure$key, `[[`, "", "label"))
  widths <- graphics::strwidth(c(labels, as_plotmath(figure$key_title)), "inches", cex = 0.8)
  max(widths) + 3.5 * graphics::par("csi")
}

# Return each panel's extent, in inches from the corner of the plot region.
panel_boxes <- function(figure) {
  framed <- any(vapply(figure$panels, `[[`, NA, "framed"))
  gap <- graphics::par("csi") * if (framed && !figure$matrix) 4.5 else 0.8
  gap <- gap + c(0, graphics::par("csi") * nzchar(figure$panels[[1]]$title))
  room <- graphics::par("pin") - c(max(legend_inches(figure) - graphics::par("mai")[4], 0), 0)
  counts <- c(figure$columns, figure$rows)
  cell <- (room - gap * (counts - 1)) / counts
  if (any(cell <= 0)) {
    stop("The plot region is too small for this figure.", call. = FALSE)
  }
  aspects <- vapply(figure$panels, `[[`, 0, "aspect")
  cell <- min(cell[1], cell[2] / max(aspects)) * c(1, max(aspects))
  corner <- (room - counts * cell - gap * (counts - 1)) / 2
  lapply(figure$panels, function(panel) {
    start <- corner + c(panel$column - 1, figure$rows - panel$row) * (cell + gap)
    height <- cell[1] * panel$aspect
    list(x = start[1] + c(0, cell[1]), y = start[2] + (cell[2] + c(-1, 1) * height) / 2)
  })
}

draw_panel <- function(panel, box, figure) {
  region <- graphics::par("pin")
  extend <- function(limits, inches, size) {
    limits[1] + (c(0, size) - inches[1]) * diff(limits) / diff(inches)
  }
  x <- panel$x$limits
  y <- panel$y$limits
  graphics::par(usr = c(extend(x, box$x, region[1]), extend(y, box$y, region[2])))
  draw_marks(panel)
  if (panel$framed) {
    graphics::rect(x[1], y[1], x[2], y[2], xpd = NA)
  }
  line <- graphics::par("csi")
  inside <- c(box$y[1], box$x[1], region[2] - box$y[2]) / line
  for (side in 1:2) {
    draw_axis(side, panel, inside[side], if (figure$rows > 1) 0.7 else 0.9)
  }
  margin_text(panel$title, 3, 0.4 - inside[3], mean(x))
}

# `inside` is the distance from the edge of the plot region to the panel, in lines of text.
draw_axis <- function(side, panel, inside, cex) {
  axis <- list(panel$x, panel$y)[[side]]
  if (panel$framed && length(axis$ticks)) {
    labels <- if (axis$labelled) as_plotmath(axis$labels) else FALSE
    edge <- list(panel$y, panel$x)[[side]]$limits[1]
    graphics::axis(side, axis$ticks, labels, pos = edge, cex.axis = cex, tcl = -0.3, lwd = 0,
                   lwd.ticks = 1, mgp = c(2, 0.5, 0))
  }
  if (axis$labelled) {
    margin_text(axis$title, side, (if (panel$framed) 2 else 0.3) - inside, mean(axis$limits))
  }
}

margin_text <- function(text, side, line, at) {
  graphics::mtext(as_plotmath(text), side, line, at = at, cex = graphics::par("cex"), las = 0)
}

draw_marks <- function(panel) {
  limits <- c(panel$x$limits, panel$y$limits)
  for (mark in panel$marks) {
    if (mark$kind != "text") {
      graphics::clip(limits[1], limits[2], limits[3], limits[4])
    }
    color <- color_of(mark)
    switch(mark$kind,
      area = graphics::polypath(mark$x, mark$y, col = color, border = NA, rule = "evenodd"),
      lines = graphics::lines(
        mark$x, mark$y, col = color, lwd = line_width(mark), lty = mark$style, lend = "butt"
      ),
      points = draw_points(mark, symbol_of(mark)),
      text = for (k in seq_along(mark$x)) {
        graphics::text(
          mark$x[k], mark$y[k], as_plotmath(mark$texts[k]), adj = c(mark$hjust[k], mark$vjust[k]),
          col = color, cex = mark$size / 12, xpd = NA
        )
      }
    )
  }
}

draw_points <- function(mark, symbol) {
  graphics::points(
    mark$x, mark$y, pch = symbol$shape, cex = symbol_size(mark$size), col = symbol$colour,
    bg = symbol$fill, lwd = 2 * edge_width(mark) + 0.1
  )
}

# Marks are measured in printer's points. R's unit line is 1/96 inch, and its unit dot 5.4 points.
line_width <- function(mark) {
  mark$size * 96 / 72
}

symbol_size <- function(size) {
  size / 5.4
}

draw_legend <- function(figure, left_inches) {
  if (length(figure$key) == 0) {
    return()
  }
  keys <- legend_keys(figure$key)
  graphics::legend(
    graphics::grconvertX(left_inches / graphics::par("pin")[1], "npc"),
    graphics::grconvertY(0.5, "npc"),
    as_plotmath(keys$label), title = if (nzchar(figure$key_title)) figure$key_title,
    col = keys$colour, pt.bg = keys$fill, pch = keys$shape, pt.cex = symbol_size(keys$size),
    lty = keys$linetype, lwd = keys$linewidth * 96 / 72, pt.lwd = 0.8,
    bty = "n", cex = 0.8, seg.len = 1.4, yjust = 0.5, xpd = NA
  )
}

# One row for each entry of the legend. An area is shown as a large square.
legend_keys <- function(marks) {
  do.call(rbind, lapply(marks, function(mark) {
    mark$alpha <- if (mark$kind == "points") 1 else mark$alpha
    symbol <- symbol_of(replace(mark, "style", if (mark$kind == "points") mark$style else "circle"))
    data.frame(
      label = mark$label,
      colour = symbol$colour,
      fill = symbol$fill,
      shape = switch(mark$kind, points = symbol$shape, area = 15, NA_real_),
      size = if (mark$kind == "area") 10 else max(mark$size, 5),
      linewidth = mark$size,
      linetype = if (mark$kind == "lines") mark$style else "blank"
    )
  }))
}
