; passes: instcombine

define <4 x i8> @shuffle_of_shuffles(<8 x i8> %v) {
  %even = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 0, i32 6>
  %odd = shufflevector <8 x i8> %v, <8 x i8> poison, <2 x i32> <i32 1, i32 poison>
  %woven = shufflevector <2 x i8> %odd, <2 x i8> %even, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  ret <4 x i8> %woven
}

define <vscale x 2 x i8> @scalable_shuffles(<vscale x 2 x i8> %v) {
  %first = shufflevector <vscale x 2 x i8> %v, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %second = shufflevector <vscale x 2 x i8> %v, <vscale x 2 x i8> poison, <vscale x 2 x i32> poison
  %both = shufflevector <vscale x 2 x i8> %first, <vscale x 2 x i8> %second, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i8> %both
}
