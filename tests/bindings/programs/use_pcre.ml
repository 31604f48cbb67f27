(* pcre-ocaml: compiling, inspecting, both matchers, callouts and errors. *)
open Show

let compile ?study ?jit_compile ?limit ?limit_recursion ?flags ?chtables pattern =
  Pcre.regexp ?study ?jit_compile ?limit ?limit_recursion ?flags ?chtables (fresh pattern)

let offsets label f = words label (fun () -> List.map string_of_int (Array.to_list (f ())))

let inspect rex =
  Pcre.[ size; studysize; capturecount; backrefmax; namecount; nameentrysize ]
  |> List.iter (fun f -> int "figure" (fun () -> f rex));
  int "options" (fun () -> List.length (Pcre.cflag_list (Pcre.options rex)));
  words "names" (fun () -> Array.to_list (Pcre.names rex));
  int "number" (fun () -> Pcre.get_stringnumber rex (fresh "word"));
  show "firstbyte" (fun () ->
      match Pcre.firstbyte rex with
      | `Char c -> Char.escaped c
      | `Start_only -> "start"
      | `ANCHORED -> "anchored");
  show "firsttable" (fun () -> option (Option.map digest (Pcre.firsttable rex)));
  show "lastliteral" (fun () -> option (Option.map Char.escaped (Pcre.lastliteral rex)));
  bool "studied" (fun () -> Pcre.study_stat rex = `Studied);
  Pcre.[ get_match_limit; get_match_limit_recursion ]
  |> List.iter (fun f -> show "limit" (fun () -> option (Option.map string_of_int (f rex))))

(* The regexp does not keep its tables alive: see bugs/. *)
let tables () =
  let chtables = Pcre.maketables () in
  bool "tables" (fun () -> Pcre.pmatch ~rex:(compile ~chtables "\\w") (text 3));
  ignore (Sys.opaque_identity chtables)

let matching () =
  let rex = compile "(?<word>[a-z]+)=(\\d+)?" and subject () = fresh "one=1, two=, three=333" in
  words "extract" (fun () -> Array.to_list (Pcre.extract ~rex (subject ())));
  int "all" (fun () -> Array.length (Pcre.exec_all ~rex (subject ())));
  show "replace" (fun () -> Pcre.replace ~rex ~templ:"$2:$1" (subject ()));
  show "substitute" (fun () -> Pcre.substitute ~rex ~subst:String.uppercase_ascii (subject ()));
  words "split" (fun () -> Pcre.split (fresh "  a b\tc "));
  int "full_split" (fun () -> List.length (Pcre.full_split ~rex (subject ())));
  offsets "long" (fun () -> Pcre.pcre_exec ~rex (text 3000 ^ "=1"));
  offsets "dfa" (fun () -> Pcre.pcre_dfa_exec ~pat:(fresh "<.*>") (fresh "<a> <b> <c>"))

(* The other matcher with a callout is in bugs/: to suppress it here would exempt every match. *)
let callouts () =
  let rex = compile "(a+)(?C1)(b+)(?C2)c" in
  let report (data : Pcre.callout_data) =
    Printf.printf "callout %d at %d of %s\n" data.callout_number data.current_position
      (Pcre.get_subject data.substrings)
  in
  [ report; (fun _ -> Gc.compact ()); (fun _ -> raise Pcre.Backtrack);
    (fun _ -> failwith (text 3)) ]
  |> List.iter (fun callout ->
         offsets "callout" (fun () -> Pcre.pcre_exec ~rex ~callout (fresh "xaabbc"));
         offsets "no match" (fun () -> Pcre.pcre_exec ~rex ~callout (fresh "xaabbdc")))

let errors () =
  let error label f =
    show label (fun () ->
        match ignore (f ()) with
        | () -> "no error"
        | exception Pcre.Error (BadPattern (why, at)) -> Printf.sprintf "%s at %d" why at
        | exception Pcre.Error (InternalError why) -> why)
  in
  let exec ?flags ?pos rex subject () = Pcre.pcre_exec ?flags ?pos ~rex (fresh subject) in
  error "pattern" (fun () -> compile "(a");
  error "not found" (exec (compile "z") "abc");
  error "position" (exec ~pos:9 (compile "z") "abc");
  error "partial" (exec ~flags:[ `PARTIAL ] (compile "abcd") "abc");
  error "utf8" (exec (compile ~flags:[ `UTF8 ] ".") "\xff");
  error "utf8 offset" (exec ~pos:1 (compile ~flags:[ `UTF8 ] ".") "\xc3\xa9");
  error "limit" (exec (compile ~limit:5 "(a+)*\\d") "aaaaaaaaaa");
  error "recursion" (exec (compile ~limit_recursion:2 "(a+)*\\d") "aaaaaaaaaa");
  error "workspace" (fun () -> Pcre.pcre_dfa_exec ~pat:"a" ~workspace:(Array.make 2 0) (text 3));
  error "unsupported" (fun () -> Pcre.pcre_dfa_exec ~pat:"(a)\\1" (fresh "aa"))

let () =
  Pcre.(Printf.printf "%s %b %C %d %d %d %b\n" version config_utf8 config_newline config_link_size
          config_match_limit config_match_limit_recursion config_stackrecurse);
  inspect (compile "(?<word>[a-c]+)(?<again>\\1)z");
  inspect (compile ~study:false ~flags:[ `CASELESS ] "^x");
  inspect (compile ~limit:100 ~limit_recursion:50 "q.*r");
  inspect (compile ~jit_compile:true ~flags:[ `MULTILINE ] "^a|^b");
  tables ();
  matching ();
  callouts ();
  errors ();
  Gc.full_major ()
