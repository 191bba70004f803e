hurstle_add_objects(hurstle_prove
  region.c term.c arithmetic.c memory.c
  trace.c machine.c location.c expression.c library.c statement.c loop.c invariant.c
  polynomial.c integers.c products.c reals.c bits.c model.c
  solver.c claim.c oracle.c certificate.c decide.c race.c
  inputs.c shrink.c refute.c
  fingerprint.c findings.c prove.c verify.c)
