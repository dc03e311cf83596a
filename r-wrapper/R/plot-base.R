# Panels and the legend are laid out in inches within one figure region, so par() stays as it is.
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
  page <- lay_out(figure, !is.null(main))
  boxes <- page$boxes
  middle <- mean(extent_of(boxes, "x"))
  for (k in seq_along(boxes)) {
    draw_panel(figure$panels[[k]], boxes[[k]], figure)
  }
  draw_legend(figure, page$legend)
  if (!is_framed(figure)) {
    # Such panels are all in one view, and share its caption.
    at <- graphics::grconvertX(middle / graphics::par("pin")[1], "npc")
    line <- 0.1 - extent_of(boxes, "y")[1] / graphics::par("csi")
    margin_text(figure$panels[[1]]$x$title, 1, line, at, 0.85)
  }
  draw_title(main, middle)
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

# The size of the legend's text, and the length of its lines in characters.
legend_cex <- 0.75
legend_segment <- 1.4

# Return the panels' boxes and the legend's place. The legend stands to the right, unless the panels
# are clearly larger with it below. A matrix, and panels without ticks, take the margins too.
lay_out <- function(figure, titled) {
  line <- graphics::par("csi")
  size <- graphics::par("fin")
  margins <- graphics::par("mai")
  first <- figure$panels[[1]]
  framed <- is_framed(figure)
  under <- line * if (framed) 3.2 else 0.2 + 1.1 * nzchar(first$x$title)
  # A later title() needs the top margin, which only a large figure can spare.
  top <- if (titled || margins[3] < size[2] / 5) margins[3] / 2 + 0.6 * line else 0.3 * line
  if (figure$matrix) {
    margins <- pmin(margins, c(under, under, top + line / 2, line))
  } else if (!framed) {
    depth <- line * lengths(strsplit(c(first$y$title, first$title), "\n"))
    margins <- c(under, 0.7 * line + depth[1], top + 1.1 * depth[2], 0.7 * line)
  }
  labels <- as_plotmath(c(figure$key_title, vapply(figure$key, `[[`, "", "label")))
  # A label's width includes the space before the next column.
  width <- max(graphics::strwidth(labels, "inches", legend_cex)) + 0.4 * line
  entry <- width + 2.3 * legend_cex * line
  count <- length(figure$key)
  if (count == 0) {
    return(list(boxes = panel_boxes(figure, framed, margins)))
  }
  rows <- ceiling(count / max((size[1] - line) %/% entry, 1))
  height <- (rows + nzchar(figure$key_title) + 0.7) * legend_cex * line
  beside <- panel_boxes(figure, framed, pmax(margins, c(0, 0, 0, entry + line)))
  below <- panel_boxes(figure, framed, pmax(margins, c(under + height, 0, 0, 0)))
  if (diff(below[[1]]$x) > 1.1 * diff(beside[[1]]$x)) {
    at <- c(size[1] / 2 - graphics::par("mai")[2], extent_of(below, "y")[1] - under + 0.2 * line)
    legend <- list(at = at, just = c(0.5, 1), columns = ceiling(count / rows), width = width)
    return(list(boxes = below, legend = legend))
  }
  at <- c(extent_of(beside, "x")[2] + line / 2, mean(extent_of(beside, "y")))
  list(boxes = beside, legend = list(at = at, just = c(0, 0.5), columns = 1, width = width))
}

extent_of <- function(boxes, side) {
  range(unlist(lapply(boxes, `[[`, side)))
}

# As title() does, but over the middle of the panels.
draw_title <- function(main, inches) {
  look <- graphics::par("pin", "mai", "cex.main", "font.main", "col.main")
  at <- c(inches, look$pin[2] + look$mai[3] / 2) / look$pin
  if (length(main)) {
    graphics::text(
      graphics::grconvertX(at[1], "npc"), graphics::grconvertY(at[2], "npc"), main,
      cex = look$cex.main, font = look$font.main, col = look$col.main, xpd = NA
    )
  }
}

# Return each panel's extent within these margins, in inches from the corner of the plot region.
panel_boxes <- function(figure, framed, margins) {
  line <- graphics::par("csi")
  gap <- line * if (!framed) c(1.5, 0.6) else if (figure$matrix) 1.1 else 4.5
  gap <- gap + c(0, line * nzchar(figure$panels[[1]]$title))
  room <- graphics::par("fin") - margins[2:1] - margins[4:3]
  counts <- c(figure$columns, figure$rows)
  cell <- pmax((room - gap * (counts - 1)) / counts, 0)
  aspects <- vapply(figure$panels, `[[`, 0, "aspect")
  cell <- min(cell[1], cell[2] / max(aspects)) * c(1, max(aspects))
  corner <- (room - counts * cell - gap * (counts - 1)) / 2 + (margins - graphics::par("mai"))[2:1]
  lapply(figure$panels, function(panel) {
    start <- corner + c(panel$column - 1, figure$rows - panel$row) * (cell + gap)
    height <- cell[1] * panel$aspect
    list(x = start[1] + c(0, cell[1]), y = start[2] + (cell[2] + c(-1, 1) * height) / 2)
  })
}

draw_panel <- function(panel, box, figure) {
  if (diff(box$x) <= 0) {
    stop("The plot region is too small for this figure.", call. = FALSE)
  }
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
    if (side == 1 && !is_framed(figure)) next
    draw_axis(side, panel, inside[side], diff(box[[side]]), if (figure$rows > 1) 0.7 else 0.9)
  }
  margin_text(panel$title, 3, 0.4 - inside[3], mean(x))
}

# `inside` is the distance from the edge of the plot region to the panel, in lines of text. A title
# shrinks to the `inches` of its side, so that it keeps clear of the next panel's.
draw_axis <- function(side, panel, inside, inches, cex) {
  axis <- list(panel$x, panel$y)[[side]]
  if (panel$framed && length(axis$ticks)) {
    labels <- if (axis$labelled) as_plotmath(axis$labels) else FALSE
    edge <- list(panel$y, panel$x)[[side]]$limits[1]
    graphics::axis(side, axis$ticks, labels, pos = edge, cex.axis = cex, tcl = -0.3, lwd = 0,
                   lwd.ticks = 1, mgp = c(2, 0.5, 0), xpd = NA)
  }
  if (axis$labelled) {
    line <- (if (panel$framed) 2 else 0.1) - inside
    fitting <- inches / graphics::strwidth(as_plotmath(axis$title), "inches")
    size <- if (panel$framed) min(max(fitting, 0.6), 1) else 0.85
    margin_text(axis$title, side, line, mean(axis$limits), size)
  }
}

margin_text <- function(text, side, line, at, cex = 1) {
  graphics::mtext(as_plotmath(text), side, line, at = at, cex = cex * graphics::par("cex"), las = 0)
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

draw_legend <- function(figure, place) {
  if (is.null(place)) {
    return()
  }
  keys <- legend_keys(figure$key)
  at <- place$at / graphics::par("pin")
  texts <- graphics::legend(
    graphics::grconvertX(at[1], "npc"), graphics::grconvertY(at[2], "npc"),
    as_plotmath(keys$label), title = if (nzchar(figure$key_title)) figure$key_title,
    col = keys$colour, pt.bg = keys$fill, pch = keys$shape, pt.cex = symbol_size(keys$size),
    lty = keys$linetype, lwd = keys$linewidth * 96 / 72, pt.lwd = 0.8, bty = "n", xpd = NA,
    cex = legend_cex, seg.len = legend_segment, ncol = place$columns,
    xjust = place$just[1], yjust = place$just[2], text.width = graphics::xinch(place$width)
  )$text
  # An entry's line ends one character before its text.
  letter <- graphics::xinch(legend_cex * graphics::par("cex") * graphics::par("cin")[1])
  cap <- graphics::yinch(cap_inches / 2)
  for (k in which(keys$capped)) {
    ends <- texts$x[k] - letter * c(1, 1 + legend_segment)
    graphics::segments(ends, texts$y[k] - cap, ends, texts$y[k] + cap, col = keys$colour[k],
                       lwd = line_width(figure$key[[k]]), xpd = NA)
  }
}

# The height of an error bar's caps in a legend.
cap_inches <- 5 / 72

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
      linetype = if (mark$kind == "lines") sub("capped", "solid", mark$style) else "blank",
      capped = mark$style == "capped"
    )
  }))
}
