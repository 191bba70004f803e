/* A certificate is an SMT-LIB script, to each of whose queries a solver should answer "unsat". It
 * is accepted only if proving the stage asks exactly those queries, in that order. */
#include "prove/prover.h"

#include <stdlib.h>
#include <string.h>

static const char heading[] = "; hurstle certificate ";

const char *hst_certificate_preamble(hst_region *region, const hst_ir_function *stage)
{
    return hst_region_print(region, "%s%d\n; stage %s\n(set-logic ALL)\n", heading,
                            HST_CERTIFICATE_VERSION, stage->name);
}

long hst_certificate_version(const char *text)
{
    size_t length = sizeof heading - 1;
    return strncmp(text, heading, length) == 0 ? strtol(text + length, NULL, 10) : 0;
}

const char *hst_certificate_entry(hst_region *region, const char *query)
{
    return hst_region_print(region, "(push 1)\n%s(check-sat)\n(pop 1)\n", query);
}

const char *hst_certificate_text(hst_prover *prover)
{
    hst_region *region = &prover->region;
    hst_script text = {0};
    hst_script_add(region, &text, "%s", hst_certificate_preamble(region, prover->stage));
    for (size_t i = 0; i < prover->asked.count; i++)
        if (prover->asked.items[i].text)
            hst_script_add(region, &text, "%s",
                           hst_certificate_entry(region, prover->asked.items[i].text));
    return text.items;
}
