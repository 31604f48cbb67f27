(* usage: js_of_ocaml_main BYTECODE OUTPUT
   As in ../ocaml4, for the libraries of js_of_ocaml 5.9, which Debian 13 has. *)
open Js_of_ocaml_compiler

let () =
  Config.set_target `JavaScript;
  Js_of_ocaml_compiler_runtime_files.runtime
  |> List.iter (fun file ->
    Linker.Fragment.parse_builtin file
    |> Linker.load_fragments ~target_env:Isomorphic ~filename:(Builtins.File.name file));
  let program =
    Parse_bytecode.from_exe ~linkall:false ~link_info:true ~include_cmis:false (open_in_bin Sys.argv.(1))
  in
  Out_channel.with_open_text Sys.argv.(2) (fun output ->
    Driver.f' ~link:`Needed (Pretty_print.to_out_channel output) program.debug program.code)
