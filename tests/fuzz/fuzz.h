// fuzz.h: what the fuzz targets share. Each defines LLVMFuzzerTestOneInput, and may define the
// rest.
#pragma once

#include "base/value.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size); // libFuzzer's own

char *fuzz_text(const uint8_t *bytes, size_t size); // a copy, with a NUL after it

// Asserts that there is either a result, or an error that can be shown. Returns whether the first.
bool fuzz_succeeded(const void *result, const GError *error);

// A custom mutator for input with a JSON object on each line. Changing bytes would nearly always
// end at jansson's door, so this mostly changes one value, or repeats, moves or drops a line.
size_t fuzz_mutate_json_lines(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
