# Writes a linker script to `output` that exports what `headers` declare, and nothing else.
set(patterns "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ *\n]vf_[a-z0-9_]+[(]" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    # A library has only some of the functions. Linkers refuse a missing name, but not a pattern.
    string(REGEX REPLACE ".*[ *\n]vf_([a-z0-9_]+)[(]" "    v[f]_\\1;\n" pattern "${declaration}")
    string(APPEND patterns "${pattern}")
  endforeach()
endforeach()
file(WRITE ${output} "{\n  global:\n${patterns}  local: *;\n};\n")
