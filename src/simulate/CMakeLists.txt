hurstle_add_objects(hurstle_simulate catalogue.c plan.c run.c selection.c
  fgn/blend.c fgn/cpu.c fgn/fgn.c fgn/gpu.c fgn/spectrum.c
  parameters/curve.c parameters/draw.c parameters/setup.c parameters/value.c parameters/value_text.c
  stepped/cpu.c stepped/gpu.c stepped/overlap.c stepped/stepped.c)
hurstle_add_vector_objects(hurstle_simulate
  fgn/cpu_lanes.c parameters/draw_lanes.c stepped/cpu_lanes.c)
hurstle_add_kernels(hurstle_simulate_kernels
  fgn/fgn_first.cl fgn/fgn_last.cl fgn/fgn_origin.cl fgn/fgn_whole.cl parameters/draw_values.cl)

add_subdirectory(own)

include(${PROJECT_SOURCE_DIR}/cmake/Models.cmake)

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
