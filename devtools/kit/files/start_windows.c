/* Starts the kit's Python. With WINDOW defined there is no console, and a failure is shown in a box. */
#include <windows.h>
#include <shlwapi.h>
#include <stdio.h>

#define LONGEST_TEXT 32768
#define SHOWN_OUTPUT 1500 /* bytes from its end */
#define POLL 100          /* milliseconds */

static wchar_t kit[LONGEST_TEXT], python[LONGEST_TEXT], command[LONGEST_TEXT];

static int fail(const wchar_t *format, ...) {
    static wchar_t message[LONGEST_TEXT];
    va_list values;
    va_start(values, format);
    _vsnwprintf(message, LONGEST_TEXT - 1, format, values);
    va_end(values);
#ifdef WINDOW
    MessageBoxW(NULL, message, L"sgsandbox", MB_ICONERROR | MB_SETFOREGROUND);
#else
    fwprintf(stderr, L"%ls\n", message);
#endif
    return 1;
}

#ifdef WINDOW
/* Reads until the process ends. The pipe may stay open for longer, in a program that it has started. */
static const wchar_t *end_of_output(HANDLE pipe, HANDLE process) {
    static char bytes[2 * SHOWN_OUTPUT];
    static wchar_t text[SHOWN_OUTPUT + 1];
    DWORD kept = 0, count;
    for (BOOL has_ended = FALSE; !has_ended;) {
        has_ended = WaitForSingleObject(process, POLL) != WAIT_TIMEOUT;
        while (PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL) && count &&
               ReadFile(pipe, bytes + kept, SHOWN_OUTPUT, &count, NULL)) {
            kept += count;
            if (kept > SHOWN_OUTPUT) {
                memmove(bytes, bytes + kept - SHOWN_OUTPUT, SHOWN_OUTPUT);
                kept = SHOWN_OUTPUT;
            }
        }
    }
    MultiByteToWideChar(CP_UTF8, 0, bytes, kept, text, SHOWN_OUTPUT);
    return text;
}
#else
/* Python gets Ctrl-C too, and decides when to end. */
static BOOL WINAPI keep_waiting(DWORD event) { return TRUE; }
#endif

/* Ending this program then ends Python. */
static void tie_to_this_program(HANDLE process) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
}

int wmain(void) {
    GetModuleFileNameW(NULL, kit, LONGEST_TEXT);
    *wcsrchr(kit, L'\\') = 0;
    if (wcslen(kit) > LONGEST_FOLDER)
        return fail(L"The path of this folder has %d characters, and Windows can run the kit only up to %d. "
                    L"Move it nearer to the top of the drive.\n\n%ls", (int)wcslen(kit), LONGEST_FOLDER, kit);
    _snwprintf(python, LONGEST_TEXT - 1, L"%ls\\program\\python.exe", kit);
    if (!PathFileExistsW(python))
        return fail(L"%ls is missing. Copy or unpack the whole kit, and start it there.", python);

    const wchar_t *arguments = PathGetArgsW(GetCommandLineW());
    STARTUPINFOW streams = {.cb = sizeof streams, .dwFlags = STARTF_USESTDHANDLES};
#ifdef WINDOW
    _snwprintf(command, LONGEST_TEXT - 1, L"\"%ls\" -I -X utf8 \"%ls\\program\\start_window.py\" %ls", python, kit,
               arguments);
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE output;
    CreatePipe(&output, &streams.hStdOutput, &inherited, 0);
    streams.hStdError = streams.hStdOutput;
    DWORD flags = CREATE_NO_WINDOW;
#else
    _snwprintf(command, LONGEST_TEXT - 1, L"\"%ls\" -I -m sgsandbox %ls", python, arguments);
    streams.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    streams.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    streams.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    SetConsoleCtrlHandler(keep_waiting, TRUE);
    DWORD flags = 0;
#endif
    PROCESS_INFORMATION started;
    if (!CreateProcessW(python, command, NULL, NULL, TRUE, flags, NULL, NULL, &streams, &started)) {
        wchar_t reason[512] = L"";
        FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, GetLastError(), 0, reason,
                       ARRAYSIZE(reason), NULL);
        return fail(L"Windows did not start %ls.\n%ls", python, reason);
    }
    tie_to_this_program(started.hProcess);
#ifdef WINDOW
    CloseHandle(streams.hStdOutput);
    const wchar_t *text = end_of_output(output, started.hProcess);
#endif
    DWORD status = 1;
    WaitForSingleObject(started.hProcess, INFINITE);
    GetExitCodeProcess(started.hProcess, &status);
#ifdef WINDOW
    if (status)
        fail(L"%ls\nsgsandbox stopped with status %lX. See \"Read me.txt\".", text, status);
#endif
    return status;
}
