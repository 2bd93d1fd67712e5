/* Finds the ways in which a config would train on the rows that it holds out. */
#pragma once

#include "setting.h"

/* The setting's data must have been read, through `cache`. */
void lk_note_leaks(const LkSetting *setting, LkAim aim, LkCorpusCache *cache, GPtrArray *problems);
