// How C types look from C#. The raw layer is public, and old enough C# for Mono's compiler.
%rename("%(regex:/^GPUEMIT_(UI|.)([^_]*)_?(.?)([^_]*)_?(.?)(.*)/\\1\\L\\2\\E\\3\\L\\4\\E\\5\\L\\6/)s",
        %$isenumitem) "";
%rename(Ok) GPUEMIT_OK;
%rename(LessThan) GPUEMIT_LT;
%rename(LessThanOrEqual) GPUEMIT_LE;
%rename(Equal) GPUEMIT_EQ;
%rename(NotEqual) GPUEMIT_NE;
%rename(GreaterThanOrEqual) GPUEMIT_GE;
%rename(GreaterThan) GPUEMIT_GT;
%rename(BFloat16) GPUEMIT_BFLOAT16;
%rename(Threads) GPUEMIT_OPTION_THREADS;
%rename(ChunkBytes) GPUEMIT_OPTION_CHUNK_BYTES;
%rename(HostWork) GPUEMIT_OPTION_HOST_WORK;
%rename(Check) GPUEMIT_OPTION_CHECK;
%rename(CachedBytes) GPUEMIT_OPTION_CACHED_BYTES;
%csconst(1);

// SWIG 4.1 cannot carry the header's comments over to C#.
%pragma(csharp) moduleimports="#pragma warning disable 1591"
%typemap(csimports) enum SWIGTYPE "#pragma warning disable 1591"
%pragma(csharp) moduleclassmodifiers="public static class"
%pragma(csharp) imclassclassmodifiers="internal class"

%apply unsigned long long { uint64_t };

// The marshaller does all the work, so the C side passes each argument on as it is.
%define %passed(TYPE, CSHARP, MODE)
%typemap(ctype) TYPE "void*"
%typemap(imtype) TYPE %{MODE CSHARP%}
%typemap(cstype) TYPE %{MODE CSHARP%}
%typemap(csin) TYPE %{MODE $csinput%}
%typemap(in) TYPE "$1 = ($1_ltype)$input;"
%enddef
%passed(void*, global::System.IntPtr, )
%passed(arrays_input, global::System.IntPtr, )
%passed(arrays_output, global::System.IntPtr, )
%passed(void**, global::System.IntPtr, out)
%passed(const int64_t**, global::System.IntPtr, out)
%passed(const char**, global::System.IntPtr, out)
%passed(int32_t*, int, out)
%passed(int64_t*, long, out)
%passed(gpuemit_type*, ScalarType, out)
// An array of one, because null asks the call not to wait.
%passed(int64_t* count, long[], )

%csmethodmodifiers arrays_mark "internal";
%csmethodmodifiers arrays_select "internal";
%csmethodmodifiers arrays_filter "internal";
%csmethodmodifiers arrays_indices "internal";
%csmethodmodifiers arrays_take "internal";
%csmethodmodifiers arrays_repeat "internal";
%csmethodmodifiers arrays_split "internal";

%define %handle(TYPE, Class)
%passed(TYPE, Native.Class##Handle, )
%passed(TYPE*, Native.Class##Handle, out)
%passed(const TYPE*, global::System.IntPtr[], )
// A handle that is being released can no longer be marshalled, so it goes as a number.
%ignore TYPE##_destroy;
%csmethodmodifiers Destroy##Class "internal";
%inline %{
static gpuemit_status Destroy##Class(void* handle) { return TYPE##_destroy((TYPE)handle); }
%}
%pragma(csharp) modulecode=%{
  public sealed class Class##Handle : Handle {
    protected override void Destroy() { Destroy##Class(handle); }
  }
%}
%enddef

%pragma(csharp) modulecode=%{
  /// <summary>Destroys its object when it is disposed or finalised. A new one is null.</summary>
  public abstract class Handle : global::Microsoft.Win32.SafeHandles.SafeHandleZeroOrMinusOneIsInvalid {
    internal Handle() : base(true) {}

    /// <summary>Disposed after the object has ended.</summary>
    internal global::System.IDisposable Attachment { get; set; }

    /// <summary>Kept alive, even during a call, because their end would be this one's too.</summary>
    internal Handle[] Sources { get; set; }

    /// <summary>Whether it was the finaliser that ended this.</summary>
    internal bool IsGarbage { get; private set; }

    protected abstract void Destroy();

    protected override void Dispose(bool disposing) {
      IsGarbage = !disposing;
      base.Dispose(disposing);
    }

    protected override bool ReleaseHandle() {
      Destroy();
      if (Attachment != null) Attachment.Dispose();
      return true;
    }
  }
%}
