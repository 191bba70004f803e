/* From prices at one maturity to a smile of implied volatilities, for each draw of a model's
 * parameters. The forward is 1, and paths come in antithetic pairs. */
/* clang-format off */
#include "grid.h"

#include <hurstle/stage.h>

enum { PAIRS_A_BLOCK = 64, BLOCKS = PATHS_PER_DRAW / (2 * PAIRS_A_BLOCK), BISECTIONS = 40 };

/* Of the option that is out of the money, whose price has the smaller error. */
static float payoff(float price, float strike)
{
    return fmaxf(strike < 1 ? strike - price : price - strike, 0);
}

static double normal_cdf(double z)
{
    return erfc(-z / sqrt(2.0)) / 2;
}

static double black_price(double strike, double deviation)
{
    double side = strike < 1 ? -1 : 1;
    double upper = deviation / 2 - log(strike) / deviation;
    return side * (normal_cdf(side * upper) - strike * normal_cdf(side * (upper - deviation)));
}

/* Each block's sum of its pairs' mean payoffs, and of their squares. */
HST_STAGE void payoffs(int paths, const float prices[paths][1], const float strikes[STRIKES],
                       float sums[paths / (2 * PAIRS_A_BLOCK)][STRIKES][2])
{
    HST_PARALLEL for (int block = 0; block < paths / (2 * PAIRS_A_BLOCK); block++)
        HST_PARALLEL for (int k = 0; k < STRIKES; k++) {
            float sum = 0;
            float squares = 0;
            for (int pair = 0; pair < PAIRS_A_BLOCK; pair++) {
                int path = 2 * (block * PAIRS_A_BLOCK + pair);
                float mean = (payoff(prices[path][0], strikes[k]) +
                              payoff(prices[path + 1][0], strikes[k])) / 2;
                sum += mean;
                squares += mean * mean;
            }
            sums[block][k][0] = sum;
            sums[block][k][1] = squares;
        }
}

/* A standard error is the price's over the vega. Where no path reached a strike, all three are 0. */
HST_STAGE void smile(int blocks, const float sums[blocks][STRIKES][2],
                     const float strikes[STRIKES], double maturity,
                     float volatility[blocks / BLOCKS][STRIKES],
                     float error[blocks / BLOCKS][STRIKES],
                     bool reached[blocks / BLOCKS][STRIKES])
{
    HST_PARALLEL for (int draw = 0; draw < blocks / BLOCKS; draw++)
        HST_PARALLEL for (int k = 0; k < STRIKES; k++) {
            const double pairs = PATHS_PER_DRAW / 2.0;
            double price = 0;
            double square = 0;
            for (int block = 0; block < BLOCKS; block++) {
                price += sums[draw * BLOCKS + block][k][0] / pairs;
                square += sums[draw * BLOCKS + block][k][1] / pairs;
            }
            double deviation = 0;
            for (int i = 0; i < BISECTIONS; i++) {
                double next = deviation + exp2(2.0 - i);
                deviation = black_price(strikes[k], next) < price ? next : deviation;
            }
            double upper = deviation / 2 - log((double)strikes[k]) / deviation;
            double vega = sqrt(maturity / 6.283185307179586) * exp(-upper * upper / 2);
            double price_error = sqrt(fmax(square - price * price, 0) / (pairs - 1));
            reached[draw][k] = price > 0;
            volatility[draw][k] = price > 0 ? (float)(deviation / sqrt(maturity)) : 0;
            error[draw][k] = price > 0 ? (float)(price_error / vega) : 0;
        }
}
