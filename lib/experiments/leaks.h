/* Finds the ways in which a config would train on the rows that it holds out. */
#pragma once

#include "setting.h"

/* The setting must have no other fault. */
void lk_note_leaks(const LkSetting *setting, LkAim aim, LkSession *session, GPtrArray *problems);
