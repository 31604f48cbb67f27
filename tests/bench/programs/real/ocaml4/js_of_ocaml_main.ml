(* usage: js_of_ocaml_main BYTECODE OUTPUT
   Compiles a program to JavaScript. The libraries of js_of_ocaml 4.0 have all of the compiler but its
   command line, for which this stands in. *)
open Js_of_ocaml_compiler

let load file =
  Linker.load_fragments ~target_env:Isomorphic ~filename:(Builtins.File.name file)
    (Linker.parse_builtin file)

let () =
  List.iter load Js_of_ocaml_compiler_runtime_files.runtime;
  let program = Parse_bytecode.from_exe (open_in_bin Sys.argv.(1)) in
  let output = open_out Sys.argv.(2) in
  Driver.f (Pretty_print.to_out_channel output) program.debug program.code;
  close_out output
