(* Runs the input's steps, and then checks that everything can be read and that everything dies. *)
let () =
  let input = Host.input () in
  (* main.c has used the first four bytes. *)
  for step = 1 to (String.length input / Steps.bytes) - 1 do
    Steps.run input (step * Steps.bytes)
  done;
  Host.show "check through weak pointers, and collect all that is dead";
  Slots.verify Through_weak;
  Slots.settle ();
  Host.show "drop every slot, and collect";
  for i = 0 to Slots.count - 1 do
    Slots.set i (Value.int 0)
  done;
  Slots.settle ()
