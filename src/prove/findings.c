/* A cache entry is a header, a verdict for each finding, and then texts that end in 0: the notes,
 * and the reason and the inputs of each finding. */
#include "prove/findings.h"

#include "device/cache.h"

#include <stdlib.h>
#include <string.h>

typedef struct header {
    int was_slow;
    int race_file;
    int race_line;
    int race_column;
} header;

hst_finding *hst_findings_at(hst_findings *findings, int index)
{
    return index < findings->check_count ? &findings->checks[index] : &findings->race;
}

bool hst_finding_set(hst_finding *finding, hst_verdict verdict, const char *reason,
                     const char *inputs)
{
    free(finding->reason);
    free(finding->inputs);
    finding->verdict = verdict;
    finding->reason = reason && verdict != HST_VERDICT_PROVED ? strdup(reason) : NULL;
    finding->inputs = inputs && verdict == HST_VERDICT_REFUTED ? strdup(inputs) : NULL;
    return (finding->reason || !reason || verdict == HST_VERDICT_PROVED) &&
           (finding->inputs || !inputs || verdict != HST_VERDICT_REFUTED);
}

void hst_findings_free(hst_findings *findings)
{
    for (int i = 0; i <= findings->check_count; i++)
        hst_finding_set(hst_findings_at(findings, i), HST_VERDICT_UNKNOWN, NULL, NULL);
    free(findings->checks);
    hst_bytes_free(&findings->notes);
    *findings = (hst_findings){0};
}

hst_verdict hst_findings_verdict(const hst_findings *findings)
{
    hst_verdict verdict = findings->race.verdict;
    for (int i = 0; i < findings->check_count && verdict != HST_VERDICT_REFUTED; i++)
        if (findings->checks[i].is_obligation && findings->checks[i].verdict != HST_VERDICT_PROVED)
            verdict = findings->checks[i].verdict;
    return verdict;
}

static bool append_text(hst_bytes *entry, const char *text)
{
    return hst_bytes_append(entry, text ? text : "", (text ? strlen(text) : 0) + 1);
}

void hst_findings_store(hst_findings *findings, const hst_ir_program *program,
                        const hst_digest *key, bool was_slow)
{
    hst_ir_position race = findings->race.position;
    header start = {was_slow, 0, race.line, race.column};
    for (int i = 0; i < program->file_count; i++)
        if (program->files[i] == race.file)
            start.race_file = i;
    hst_bytes entry = {0};
    bool has_memory = hst_bytes_append(&entry, &start, sizeof start);
    for (int i = 0; i <= findings->check_count; i++) {
        char verdict = (char)hst_findings_at(findings, i)->verdict;
        has_memory = has_memory && hst_bytes_append(&entry, &verdict, 1);
    }
    has_memory = has_memory && append_text(&entry, findings->notes.data);
    for (int i = 0; i <= findings->check_count; i++) {
        const hst_finding *finding = hst_findings_at(findings, i);
        has_memory = has_memory && append_text(&entry, finding->reason) &&
                     append_text(&entry, finding->inputs);
    }
    if (has_memory)
        hst_cache_store(key, &entry);
    hst_bytes_free(&entry);
}

static const char *next_text(const hst_bytes *entry, size_t *at)
{
    if (*at >= entry->size)
        return NULL;
    const char *text = entry->data + *at;
    *at += strlen(text) + 1;
    return text;
}

static bool read_entry(hst_findings *findings, const hst_ir_program *program,
                       const hst_bytes *entry, bool accepts_slow)
{
    header start;
    size_t at = sizeof start + (size_t)findings->check_count + 1;
    const char *notes = next_text(entry, &at);
    if (!notes)
        return false;
    memcpy(&start, entry->data, sizeof start);
    if ((start.was_slow && !accepts_slow) || start.race_file < 0 ||
        start.race_file >= program->file_count)
        return false;
    for (int i = 0; i <= findings->check_count; i++) {
        const char *reason = next_text(entry, &at);
        const char *inputs = next_text(entry, &at);
        hst_verdict verdict = (hst_verdict)entry->data[sizeof start + (size_t)i];
        if (!inputs || !hst_finding_set(hst_findings_at(findings, i), verdict, reason, inputs))
            return false;
    }
    findings->race.position =
        (hst_ir_position){program->files[start.race_file], start.race_line, start.race_column};
    return !*notes || hst_bytes_append(&findings->notes, notes, strlen(notes));
}

bool hst_findings_load(hst_findings *findings, const hst_ir_program *program, const hst_digest *key,
                       bool accepts_slow)
{
    hst_bytes entry = {0};
    bool is_read =
        hst_cache_load(key, &entry) && read_entry(findings, program, &entry, accepts_slow);
    hst_bytes_free(&entry);
    return is_read;
}
