hurstle_add_objects(hurstle_simulate block.c catalogue.c plan.c run.c values.c sinks/selection.c
  noise/fgn/amplitudes.c noise/fgn/blend.c noise/fgn/cpu.c noise/fgn/fgn.c noise/fgn/gpu.c
  noise/fgn/gpu_amplitudes.c noise/fgn/spectrum.c
  parameters/curve.c parameters/draw.c parameters/inner.c parameters/setup.c
  parameters/value.c parameters/value_text.c
  stepped/cpu.c stepped/gpu.c stepped/overlap.c stepped/scanner.c stepped/stepped.c)
hurstle_add_vector_objects(hurstle_simulate
  noise/fgn/cpu_lanes.c parameters/draw_lanes.c stepped/cpu_lanes.c)
hurstle_add_vector_objects(hurstle_spectrum F64_ONLY noise/fgn/spectrum_lanes.c)
hurstle_add_kernels(hurstle_simulate_kernels
  noise/fgn/fgn_amplitudes.cl noise/fgn/fgn_blend.cl noise/fgn/fgn_single_block.cl
  noise/fgn/fgn_sweeps.cl
  parameters/draw_values.cl)
hurstle_add_objects(hurstle_gradient gradient.c dual/cpu.c dual/dual.c dual/gpu.c dual/pass.c
  noise/fgn/tangent.c parameters/nudge.c sinks/cotangent.c)
hurstle_add_kernels(hurstle_gradient_kernels sinks/draw_sums.cl)

add_subdirectory(finish)
add_subdirectory(mix)
add_subdirectory(own)

include(${PROJECT_SOURCE_DIR}/cmake/Models.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Duals.cmake)

# The models whose paths are continuous in every parameter. The test `unbiased` must pass for each.
set(HURSTLE_DIFFERENTIABLE gn cgn fgn cfgn wn bm cbm fbm cfbm bridge mbm stationary
  fou fgbm fcir fjacobi rl_fbm rl_fou rbergomi gbm ou bergomi vasicek fvasicek hull_white_2f adg
  ar ma arima sarima arch garch gjr_garch agarch egarch arfima)

# The CPU scans a long path of these. Each has a MODEL_SCAN, and a step that does not read the time.
set(HURSTLE_SCANNED_ON_CPU gn cgn fgn cfgn wn bm cbm fbm cfbm stationary fou gbm ou vasicek fvasicek
  ar ma arima arfima arch garch gjr_garch egarch)

hurstle_add_models(noise gn cgn fgn cfgn wn)

hurstle_add_models(gaussian bm cbm fbm cfbm bridge mbm stationary)

hurstle_add_models(fractional fou fgbm fcir fjacobi)

hurstle_add_models(rough rl_fbm rl_fou rough_heston rbergomi)

hurstle_add_models(diffusion gbm ou cir cev ckls jacobi three_halves regime_gbm)

hurstle_add_models(volatility heston double_heston bates sabr bergomi sv_cgmy)

hurstle_add_models(stable lfsm)

hurstle_add_models(jump merton kou jump_diffusion jump_fou renewal_fou)

hurstle_add_models(levy vg nig ig cgmy cts rdts)

hurstle_add_models(subordinator stable_sub gamma_sub)

hurstle_add_models(point poisson compound_poisson renewal compound_renewal hawkes)

hurstle_add_models(rates
  vasicek fvasicek ho_lee hull_white hull_white_2f cir_2f duffie_kan adg hjm)

hurstle_add_models(series ar ma arima sarima arch garch gjr_garch agarch egarch arfima)

hurstle_finish_models()
hurstle_add_duals()
