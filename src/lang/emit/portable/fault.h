/* A failed check. All the kernels of a call share one. */
typedef struct hst_fault {
    uint32_t step; /* which of the call's checked nests failed, from 1; 0 for none */
    uint32_t check;
    uint32_t nest;
    uint32_t padding;
    int64_t operands[2]; /* floats as their bits */
    int64_t counters[3];
} hst_fault;
