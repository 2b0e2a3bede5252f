"""The code that the scripted teammates write: a program that draws the Mandelbrot set."""

HEADER = """\
// How many steps the point x + yi takes to escape, or limit if it never does.
int escape_time(double x, double y, int limit);

// The character for a point that escaped after so many steps.
char shade(int steps, int limit);
"""

ESCAPE = """\
#include "fractal.h"

int escape_time(double x, double y, int limit) {
    double re = 0, im = 0;
    int steps = 0;
    for (; steps < limit && re * re + im * im <= 4; steps++) {
        double next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
    }
    return steps;
}
"""

# The missing semicolon is for the check to catch.
SHADE = """\
#include "fractal.h"

char shade(int steps, int limit) {
    static const char ramp[] = "    ..,,::--==++**#"
    return steps == limit ? '@' : ramp[steps < 18 ? steps : 18];
}
"""

MAIN = """\
#include "fractal.h"

#include <stdio.h>

enum { COLUMNS = 72, ROWS = 19, LIMIT = 200 };

int main(void) {
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            double x = -2.1 + 2.8 * column / COLUMNS, y = 2.2 * (row - ROWS / 2) / ROWS;
            putchar(shade(escape_time(x, y, LIMIT), LIMIT));
        }
        putchar('\\n');
    }
}
"""

MAKEFILE = """\
fractal: main.c escape.c shade.c fractal.h
\t$(CC) -O2 -Wall -o $@ $(filter %.c,$^)
"""

README = """\
# fractal

Draws the Mandelbrot set in a terminal: `make && ./fractal`.
"""
