/* The first place whose value is not below the key. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void binary_search(int n, int m, const int key[n], const int sorted[m], int place[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int low = 0;
        int high = m;
        while (low < high) {
            const int middle = low + (high - low) / 2;
            if (sorted[middle] < key[i])
                low = middle + 1;
            else
                high = middle;
        }
        HST_ASSERT(low >= 0 && low <= m);
        place[i] = low;
    }
}
