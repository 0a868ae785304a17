## Makes Nim emit the procs that a name stands for, and tells `entries.rs` what their parameters are.

import std/[compilesettings, macros]

proc note(request: cstring, function: pointer, params: cstring) {.importc: "kernlift_nim_entry", cdecl.}

proc isData(typ: NimNode): bool

proc hasOnlyData(fields: NimNode): bool =
  if fields.kind in {nnkIdentDefs, nnkOfInherit}:
    return isData(fields[if fields.kind == nnkIdentDefs: 1 else: 0])
  for part in fields:
    if not (if fields.kind == nnkTupleConstr: isData(part) else: hasOnlyData(part)):
      return false
  true

proc isData(typ: NimNode): bool =
  ## Whether the bytes of a buffer can be such a value.
  let definition = typ.getTypeImpl
  case definition.typeKind
  of ntyString, ntySequence, ntyRef, ntyProc: false
  of ntyObject, ntyTuple: hasOnlyData(definition)
  of ntyArray, ntyOpenArray, ntyUncheckedArray, ntyVar, ntyDistinct: isData(definition[^1])
  of ntyVarargs: isData(definition[1])
  else: true

proc access(typ: NimNode): string =
  let definition = typ.getTypeImpl
  if not isData(if definition.typeKind == ntyPtr: definition[0] else: typ): "none"
  elif definition.typeKind in {ntyOpenArray, ntyVarargs, ntyArray, ntyObject, ntyTuple}: "read"
  else: "any"

proc isUsersPlainProc(symbol: NimNode): bool =
  if symbol.kind == nnkSym and symbol.symKind in {nskProc, nskFunc, nskMethod, nskConverter}:
    const library = querySetting(libPath) & "/"
    let definition = symbol.getImpl
    result = definition[2].kind == nnkEmpty and definition.lineInfoObj.filename.substr(0, library.high) != library

macro accept*(found: typed) = discard

var keepers {.compileTime.} = 0

macro keep*(request: static string, found: typed) =
  let body = newStmtList()
  for symbol in (if found.kind in {nnkClosedSymChoice, nnkOpenSymChoice}: found else: newStmtList(found)):
    if symbol.isUsersPlainProc:
      var params = ""
      for param in symbol.getTypeInst[0][1 .. ^1]:
        params.add access(param[1]) & " " & param[1].repr & "\t"
      body.add newCall(bindSym"note", newLit(request), nnkCast.newTree(bindSym"pointer", symbol), newLit(params))
  inc keepers
  let name = newColonExpr(ident"exportc", newLit("kernlift_nim_keeper" & $keepers))
  newProc(genSym(nskProc), body = body, pragmas = nnkPragma.newTree(name))
