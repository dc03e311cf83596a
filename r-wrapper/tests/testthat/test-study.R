test_that("a study from a file to a table gives the same numbers with dplyr as with pandas", {
  winds <- utils::read.csv(test_path("study.csv")) |>
    dplyr::mutate(wind = rmq_compass(dplyr::na_if(direction, 0))) |>
    dplyr::filter(!is.na(wind))

  ours <- winds |>
    dplyr::group_by(station) |>
    dplyr::mutate(level = rmq_quantiles(wind, rng = 1)$levels) |>
    dplyr::summarise(
      n = dplyr::n(),
      mean = as.double(mean(wind)),
      median = as.double(median(wind)),
      p_uniform = rmq_uniformity_test(wind, rng = 1)$p.value,
      p_season = rmq_independence_test(wind, rmq_time_of_year(time), rng = 1)$p.value,
      p_hour = rmq_independence_test(wind, rmq_time_of_day(time), rng = 1)$p.value,
      central_speed = mean(speed[level <= 0.5])
    ) |>
    dplyr::mutate(p_stations = rmq_k_sample_test(wind ~ station, winds, rng = 1)$p.value)

  theirs <- utils::read.csv(text = python_output(test_path("study.py"), test_path("study.csv")))
  expect_identical(dim(theirs), c(3L, 9L))
  expect_equal(as.data.frame(ours), theirs, tolerance = 1e-12)
})
