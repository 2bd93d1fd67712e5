/* Finds the ways in which a config would train on the rows that it holds out. */
#pragma once

#include "study.h"

/* The setting must have no other fault. */
void lk_note_leaks(const LkSetting *setting, LkStudyAim aim, LkSession *session,
                   GPtrArray *problems);
