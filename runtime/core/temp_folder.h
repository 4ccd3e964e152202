/* A private folder for scratch files that must have names. One that a killed process left is
 * removed when another is made. */
#pragma once

#include "core/error.h"

typedef struct TempFolder TempFolder;

/* In temp_file_folder(). */
API Status temp_folder_open(TempFolder **folder, Error *error);
/* In another folder. Its name is hidden. */
API Status temp_folder_open_in(const char *parent, TempFolder **folder, Error *error);
API const char *temp_folder_path(const TempFolder *folder);
/* Removes it, with all that it holds. Takes NULL too. */
API void temp_folder_close(TempFolder *folder);
