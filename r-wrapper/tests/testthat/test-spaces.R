axes <- function(...) {
  circular::circular(c(...), units = "degrees", template = "geographics", modulo = "pi")
}

about_z <- function(angles) {
  turn <- function(a) rbind(c(cos(a), -sin(a), 0), c(sin(a), cos(a), 0), c(0, 0, 1))
  aperm(vapply(angles, turn, diag(3)), c(3, 1, 2))
}

test_that("circular objects with modulo pi are axes, and come back as such", {
  q <- rmq_quantiles(axes(170, 355, 5, 200, 40))
  expect_equal(q$median$coordinates, axes(5), ignore_attr = "class")
  expect_equal(rmq_circle(axes(20))$vectors, rmq_circle(bearings(200), axial = TRUE)$vectors)
  east <- circular::circular(0, modulo = "pi")
  expect_equal(rmq_transport(axes(90), east)$cost, 0)
  expect_error(predict(q, bearings(10)), "axes and the other directions")
  y <- rmq_torus(cbind(c(10, 190), c(10, 190)), "degrees", axial = c(TRUE, FALSE))
  expect_equal(unname(y$coordinates), cbind(10, c(10, 190)))
})

test_that("planes and their poles have the same ranks, and answer in their own terms", {
  faults <- rmq_faults()
  q <- rmq_quantiles(rmq_planes(faults$strike, faults$dip))
  upwards <- rmq_decinc((faults$strike + 90) %% 360, faults$dip - 90, axial = TRUE)
  expect_equal(rmq_quantiles(upwards)$levels, q$levels)
  expect_identical(q$median$names, c("strike", "dip"))
  expect_error(rmq_planes(c(10, 20), c(45, 100)), "beyond 90. in row 2")
})

test_that("rotation matrices keep their rows and columns, there and back", {
  matrices <- about_z(c(0.1, 0.2, 0.6))
  y <- rmq_rotations(matrices)
  expect_equal(y$vectors[1, ], c(0, 0, sin(0.05), cos(0.05)))
  expect_equal(y[2:3]$coordinates, matrices[2:3, , ])
  expect_equal(as.data.frame(y)$r21, sin(c(0.1, 0.2, 0.6)))
  expect_equal(rmq_frechet_mean(y)$coordinates, about_z(0.3))
  expect_equal(rmq_quantiles(y)$data$coordinates, matrices)
  euler <- rmq_rotations(cbind(c(0.1, 0.2, 0.6), 0, 0), euler = "ZYX", units = "radians")
  expect_equal(euler$vectors, y$vectors)
  expect_error(rmq_rotations(y$vectors), "scalar_first = TRUE")
})

test_that("fits of rotations and of cylinders survive saveRDS, and draw", {
  wrist <- subset(rmq_drill_rotations(), joint == "wrist" & !is.na(w))
  winds <- stats::na.omit(rmq_winds())[1:150, ]
  cylinder <- rmq_product(rmq_circle(winds$jfk_direction, "degrees"), rmq_real(winds$jfk_speed))
  expect_identical(cylinder$names, c("jfk_direction", "jfk_speed"))
  withr::local_pdf(NULL)
  for (y in list(rmq_rotations(wrist[c("w", "x", "y", "z")], scalar_first = TRUE), cylinder)) {
    q <- rmq_quantiles(y)
    path <- withr::local_tempfile()
    rmq_save(q, path)
    expect_equal(predict(rmq_load(path), y), predict(unserialize(serialize(q, NULL)), y))
    expect_no_error(plot(q))
  }
})

test_that("distributions of axes and rotations are drawn from and fitted", {
  girdle <- rmq_watson(rmq_planes(30, 80), kappa = -20)
  y <- rmq_rvs(girdle, 2000, rng = 1)
  expect_equal(rmq_fit(rmq_watson, y)$kappa, -20, tolerance = 0.1)
  expect_gte(sum(rmq_logpdf(rmq_fit(rmq_bingham, y), y)), sum(rmq_logpdf(girdle, y)))
  turns <- rmq_rvs(rmq_isotropic_rotation(rmq_rotations(about_z(1)), 100), 2000, rng = 1)
  expect_equal(rmq_fit(rmq_isotropic_rotation, turns)$mu$coordinates, about_z(1), tolerance = 0.02)
})
