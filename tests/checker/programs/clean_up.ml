(* Usage: clean_up none|unjoined|reads-past|allocates. Exits with two custom blocks alive, for the
   clean-up that OCAMLRUNPARAM=c asks for. The last two arguments give them a faulty finaliser. *)

type handle

external make : string -> bool -> handle = "clean_up_make"

let handles = [ make Sys.argv.(1) false; make Sys.argv.(1) true ]

let () =
  Callback.register "handles" handles;
  if Sys.argv.(1) = "unjoined" then begin
    let started = Atomic.make false in
    let spin () =
      Atomic.set started true;
      while true do ignore (Sys.opaque_identity (ref 0)) done
    in
    ignore (Domain.spawn spin);
    while not (Atomic.get started) do Domain.cpu_relax () done
  end
