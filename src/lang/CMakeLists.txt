hurstle_add_objects(hurstle_lang arena.c arithmetic.c builtin.c ir.c jumps.c parse.c position.c
  scalar.c run/elements.c run/evaluate.c run/execute.c run/launch.c run/outcome.c)
# The interpreter rounds after every operation, as the reference build does.
target_compile_options(hurstle_lang PRIVATE -ffp-contract=off)

hurstle_add_objects(hurstle_lang_front front/block.c front/bounds.c front/build.c front/call.c
  front/condition.c front/cursor.c front/declaration.c front/expression.c front/front.c
  front/function.c front/include.c front/initialiser.c front/lexer.c front/library.c front/link.c
  front/literal.c front/macro.c front/model.c front/nest.c front/number.c front/operand.c
  front/operator.c front/preprocess.c front/refuse.c front/restrictions.c front/specifier.c
  front/statement.c front/switch.c front/tagged.c front/type.c front/unary.c)

hurstle_add_kernels(hurstle_lang_headers ../../include/hurstle/stage.h front/headers/c_assert.h
  front/headers/c_float.h front/headers/c_limits.h front/headers/c_math.h
  front/headers/c_stdbool.h front/headers/c_stddef.h front/headers/c_stdint.h)

add_subdirectory(emit)
