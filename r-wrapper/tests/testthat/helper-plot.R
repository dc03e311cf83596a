# Draw on a PDF device, whose fonts lack the most characters, and return the drawing's operations.
drawn <- function(code) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  testthat::expect_no_warning(code)
  lapply(grDevices::recordPlot()[[1]], function(operation) as.list(operation[[2]]))
}

is_text <- function(x) {
  is.character(x) || is.expression(x)
}
