(* pcre-ocaml 7.5.0: with a callout, pcre_exec_stub0 allocates while the workspace is not a root. *)
let () =
  let rex = Pcre.regexp "a+b" in
  Repeat.count_wrong (fun () ->
      let workspace = Array.make 20 0 in
      match Pcre.pcre_dfa_exec ~rex ~workspace ~callout:ignore "aac" with
      | _ -> false
      | exception Not_found -> Array.length workspace = 20)
